package com.dbw.postgres.internal.logical;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.sql.TypeNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Completes pgoutput's description of a table, which has the names of the time but no primary key,
 * no partitioned table and, before PostgreSQL 18, no generated columns.
 */
final class Relations {
  private static final String FACTS =
      """
      select c.oid, n.nspname, c.relname,
             array(select attname::text from pg_attribute
                   where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum),
             array(select array[attname::text, atttypid::text] from pg_attribute
                   where attrelid = c.oid and attgenerated <> '' and not attisdropped order by attnum),
             array(select attname::text
                   from pg_constraint, unnest(conkey) with ordinality k (num, place), pg_attribute
                   where conrelid = c.oid and contype = 'p' and attrelid = c.oid and attnum = num order by place),
             array(select relid::oid::text from pg_partition_tree(c.oid) where isleaf)
      from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where c.oid = coalesce(pg_partition_root(?::oid), ?::oid)
      """;

  private final Sql sql;
  private final TypeNames types = new TypeNames();
  private final Map<String, Facts> known = new ConcurrentHashMap<>();
  private final Map<Table, Table> instances = new HashMap<>();

  /** A column as it is sent. */
  record Field(String name, int type, boolean identifies) {}

  /**
   * How the rows of a table or partition are shown.
   *
   * @param positions where each field goes among the table's columns
   */
  record Relation(
      String id, TableName name, Table table, List<Field> fields, List<Integer> positions) {}

  /** What the catalog says about the table that a relation is shown under. */
  private record Facts(
      String id,
      TableName name,
      List<String> columns,
      Map<String, Integer> generated,
      List<String> key,
      List<String> leaves) {}

  Relations(Sql sql) {
    this.sql = sql;
  }

  /** Reads a table's facts now, since it may be gone by the time that its changes are read. */
  void remember(String id) {
    sql.list(FACTS, Relations::facts, id, id).forEach(facts -> known.put(id, facts));
  }

  Relation describe(String id, TableName name, List<Field> fields) {
    List<String> sent = fields.stream().map(Field::name).toList();
    Facts unknown = new Facts(id, name, sent, Map.of(), List.of(), List.of());
    Facts earlier = known.getOrDefault(id, unknown);
    remember(id);
    Facts facts = known.getOrDefault(id, unknown);

    Map<String, Integer> typeByName = new LinkedHashMap<>();
    fields.forEach(field -> typeByName.put(field.name, field.type));
    facts.generated.forEach(typeByName::putIfAbsent);
    // The catalog's order, which a partition's own may differ from, unless it has moved on.
    boolean fits = typeByName.keySet().equals(Set.copyOf(facts.columns));
    List<String> names = fits ? facts.columns : List.copyOf(typeByName.keySet());
    List<Column> columns = new ArrayList<>();
    for (String column : names) {
      int type = Objects.requireNonNull(typeByName.get(column));
      columns.add(sql.link().call(connection -> types.column(connection, column, type)));
    }
    List<String> key =
        Stream.of(facts.key, earlier.key).filter(names::containsAll).findFirst().orElse(List.of());
    Table table =
        new Table(
            facts.id,
            facts.id.equals(id) ? name : facts.name,
            columns,
            key.stream().map(names::indexOf).toList());
    return new Relation(
        id,
        name,
        instances.computeIfAbsent(table, first -> first),
        fields,
        sent.stream().map(names::indexOf).toList());
  }

  /** Returns the ids of all partitions that are now shown under the same table as this one. */
  List<String> leaves(String id) {
    remember(id);
    Facts facts = known.get(id);
    return facts == null ? List.of() : facts.leaves;
  }

  private static Facts facts(ResultSet row) throws SQLException {
    Map<String, Integer> generated = new LinkedHashMap<>();
    for (Object each : (Object[]) row.getArray(5).getArray()) {
      String[] pair = (String[]) each;
      generated.put(pair[0], Integer.parseUnsignedInt(pair[1]));
    }
    return new Facts(
        row.getString(1),
        new TableName(row.getString(2), row.getString(3)),
        List.of(Sql.texts(row, 4)),
        generated,
        List.of(Sql.texts(row, 6)),
        List.of(Sql.texts(row, 7)));
  }
}

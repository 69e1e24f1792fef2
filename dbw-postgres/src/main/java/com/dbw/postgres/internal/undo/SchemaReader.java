package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.undo.Schema.Switch;
import com.dbw.postgres.internal.undo.Schema.UniqueIndex;
import com.dbw.spi.Resources;
import com.dbw.spi.RowReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a {@link Schema} from the catalog. */
public final class SchemaReader {
  /** After a SET of search_path, the driver would prepare all its statements anew. */
  private static final String QUALIFIED =
      "select set_config('search_path', 'pg_catalog', true), set_config('jit', 'off', true); ";

  /** An expression in {@code rel}, the same here and in a script. It names no OID. */
  static final String SIGNATURE = Resources.text(SchemaReader.class, "signature.sql").strip();

  private SchemaReader() {}

  /**
   * Reads those of these tables that exist, their foreign keys, and the tables that refer to them.
   */
  public static Schema read(Sql sql, Collection<TableName> tables) {
    List<ForeignKey> keys = query(sql, "foreign-keys.sql", tables, SchemaReader::foreignKey);
    Set<TableName> all = new HashSet<>(tables);
    keys.forEach(key -> all.add(key.child()));
    Map<TableName, Relation> relations =
        query(sql, "relations.sql", all, SchemaReader::relation).stream()
            .collect(Collectors.toMap(Relation::name, relation -> relation));
    return new Schema(relations, keys);
  }

  private static <T> List<T> query(
      Sql sql, String file, Collection<TableName> tables, RowReader<T> row) {
    return sql.list(
        QUALIFIED + Resources.text(SchemaReader.class, file).replace("${signature}", SIGNATURE),
        row,
        tables.stream().map(TableName::schema).toArray(String[]::new),
        tables.stream().map(TableName::name).toArray(String[]::new));
  }

  private static ForeignKey foreignKey(ResultSet row) throws SQLException {
    return new ForeignKey(
        row.getString(1),
        name(Sql.texts(row, 2)),
        name(Sql.texts(row, 3)),
        List.of(Sql.texts(row, 4)),
        name(Sql.texts(row, 5)),
        List.of(Sql.texts(row, 6)),
        Stream.of(rows(row, 13)).map(SchemaReader::operator).toList(),
        row.getBoolean(7),
        row.getBoolean(8),
        row.getBoolean(9),
        row.getBoolean(10),
        row.getString(11),
        row.getString(12));
  }

  /** Off the search path, citext's = would silently give way to that of text. */
  private static String operator(String[] schemaAndName) {
    return schemaAndName[0].equals("pg_catalog")
        ? schemaAndName[1]
        : "OPERATOR(%s.%s)".formatted(Quote.name(schemaAndName[0]), schemaAndName[1]);
  }

  private static Relation relation(ResultSet row) throws SQLException {
    List<Attribute> columns = new ArrayList<>();
    for (String[] column : rows(row, 4)) {
      columns.add(
          new Attribute(
              column[0],
              column[1],
              column[2],
              !column[3].isEmpty(),
              column[4].equals("a"),
              column[5]));
    }
    List<Switch> switches = new ArrayList<>();
    for (String[] facts : rows(row, 6)) {
      switches.add(toSwitch(facts));
    }
    Map<String, UniqueIndex> indexes = new LinkedHashMap<>();
    for (String[] facts : rows(row, 8)) { // the index, a column, and whether that is compared
      UniqueIndex index =
          indexes.computeIfAbsent(
              facts[0], id -> new UniqueIndex(new ArrayList<>(), new ArrayList<>()));
      index.used().add(facts[1]);
      if (Boolean.parseBoolean(facts[2])) {
        index.compared().add(facts[1]);
      }
    }
    return new Relation(
        new TableName(row.getString(1), row.getString(2)),
        row.getBoolean(3),
        columns,
        List.of(Sql.texts(row, 5)),
        switches,
        row.getLong(7),
        indexes.values().stream().distinct().toList(),
        row.getBoolean(9));
  }

  /** The facts are schema, table, TRIGGER or RULE or nothing, name, mode, statements and level. */
  private static Switch toSwitch(String[] facts) {
    String alter = "ALTER TABLE " + Quote.name(name(facts)) + " ";
    if (facts[2].isEmpty()) {
      return new Switch(
          Set.of(),
          true,
          alter + "NO FORCE ROW LEVEL SECURITY",
          alter + "FORCE ROW LEVEL SECURITY");
    }
    String mode =
        switch (facts[4]) {
          case "A" -> "ENABLE ALWAYS ";
          case "R" -> "ENABLE REPLICA ";
          case "D" -> "DISABLE ";
          default -> "ENABLE ";
        };
    String object = facts[2] + " " + Quote.name(facts[3]);
    return new Switch(
        Stream.of(facts[5].split(" ", -1)).map(Kind::valueOf).collect(Collectors.toSet()),
        facts[6].equals("STATEMENT"),
        alter + "DISABLE " + object,
        alter + mode + object);
  }

  private static String[][] rows(ResultSet row, int column) throws SQLException {
    return row.getArray(column).getArray() instanceof String[][] rows ? rows : new String[0][];
  }

  private static TableName name(String[] parts) {
    return new TableName(parts[0], parts[1]);
  }
}

package com.dbw.postgres.internal.catalog;

import com.dbw.TableName;
import com.dbw.postgres.internal.catalog.Relation.Attribute;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.sql.ToolTables;
import com.dbw.spi.Resources;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The user's tables and views at one moment, without the system's, temporary ones and dbw's own.
 * Reading it is one query, which locks none of them. Immutable.
 */
public final class Catalog {
  private static final String WITH_FAMILY = "c.oid = any (array(table up union table down))";

  private final Map<String, Relation> byId = new LinkedHashMap<>();
  private final Map<TableName, Relation> byName = new HashMap<>();
  private final Map<String, List<Relation>> children = new HashMap<>();

  private Catalog(List<Relation> relations) {
    for (Relation relation : relations) {
      byId.put(relation.id(), relation);
      byName.put(relation.name(), relation);
      for (String parent : relation.parents()) {
        children.computeIfAbsent(parent, id -> new ArrayList<>()).add(relation);
      }
    }
  }

  public static Catalog readAll(Sql sql) {
    return read(sql, "select 0::oid", "true");
  }

  /** Reads the relations with these OIDs, with their ancestors and descendants. */
  public static Catalog readByIds(Sql sql, Collection<String> ids) {
    Object array = ids.toArray(String[]::new);
    return read(sql, "select unnest(?::text[])::oid", WITH_FAMILY, array);
  }

  /** Reads the tables that have a parent or a child, by partitioning or by inheritance. */
  static Catalog readHierarchies(Sql sql) {
    return read(sql, "select inhparent from pg_inherits", WITH_FAMILY);
  }

  private static Catalog read(Sql sql, String named, String wanted, Object... values) {
    String query =
        Resources.text(Catalog.class, "relations.sql")
            .replace("${named}", named)
            .replace("${wanted}", wanted)
            .replace("${filled by copy}", CopyMark.isOn("c.oid"))
            .replace("${of a tool}", ToolTables.includes("c"));
    return new Catalog(sql.list(query, Catalog::relation, values));
  }

  /** Returns all that were read, by schema and name. */
  public List<Relation> relations() {
    return List.copyOf(byId.values());
  }

  public Optional<Relation> find(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  public Optional<Relation> find(TableName name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Returns the topmost partitioned table of a partition, and any other relation itself. */
  public Relation root(Relation relation) {
    List<Relation> above = relation.isPartition() ? ancestors(relation) : List.of();
    return above.isEmpty() ? relation : above.get(above.size() - 1);
  }

  /** Returns the partitions at every level, each after its parent. */
  public List<Relation> partitions(Relation relation) {
    return relation.kind() == Relation.Kind.PARTITIONED ? descendants(relation) : List.of();
  }

  /** Returns the partitioned tables above it, or the tables it inherits from, nearest first. */
  public List<Relation> ancestors(Relation relation) {
    return reachable(
        relation, each -> each.parents().stream().map(byId::get).filter(Objects::nonNull).toList());
  }

  /** Returns its partitions, or the tables that inherit from it, at every level, nearest first. */
  public List<Relation> descendants(Relation relation) {
    return reachable(relation, each -> children.getOrDefault(each.id(), List.of()));
  }

  private static List<Relation> reachable(Relation start, Function<Relation, List<Relation>> step) {
    List<Relation> found = new ArrayList<>(List.of(start));
    Set<String> ids = new HashSet<>();
    for (int i = 0; i < found.size(); i++) {
      step.apply(found.get(i)).stream().filter(next -> ids.add(next.id())).forEach(found::add);
    }
    return found.subList(1, found.size());
  }

  private static Relation relation(ResultSet row) throws SQLException {
    Map<String, Attribute> byNumber = new LinkedHashMap<>();
    for (Object each : (Object[]) row.getArray(9).getArray()) {
      String[] facts = (String[]) each;
      byNumber.put(
          facts[0],
          new Attribute(
              Integer.parseInt(facts[0]),
              facts[1],
              Integer.parseUnsignedInt(facts[2]),
              facts[3],
              facts[4],
              facts[5],
              facts[6]));
    }
    List<String> key = new ArrayList<>();
    Array keyNumbers = row.getArray(10);
    for (String number : keyNumbers == null ? new String[0] : (String[]) keyNumbers.getArray()) {
      key.add(Objects.requireNonNull(byNumber.get(number)).name());
    }
    return new Relation(
        row.getString(1),
        new TableName(row.getString(2), row.getString(3)),
        switch (row.getString(4)) {
          case "r" -> Relation.Kind.TABLE;
          case "p" -> Relation.Kind.PARTITIONED;
          case "f" -> Relation.Kind.FOREIGN;
          default -> Relation.Kind.VIEW;
        },
        row.getBoolean(5),
        List.of(Sql.texts(row, 6)),
        row.getString(7),
        row.getBoolean(8),
        List.copyOf(byNumber.values()),
        List.copyOf(key),
        row.getBoolean(11),
        row.getBoolean(12),
        row.getBoolean(13));
  }
}

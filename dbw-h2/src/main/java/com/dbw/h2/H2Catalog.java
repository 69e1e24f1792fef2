package com.dbw.h2;

import static com.dbw.spi.portable.RowReplayer.quote;
import static java.util.stream.Collectors.joining;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.h2.engine.TriggerName;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.SqlValues;
import com.dbw.spi.portable.Backend.Found;
import com.dbw.spi.portable.Layouts;
import com.dbw.spi.portable.Sql;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The application's tables at one moment. A table's id is its quoted name.
 *
 * @param defaults for each table, the defaults of its columns that draw from a sequence
 */
record H2Catalog(
    Map<TableName, Relation> relations, Constraints constraints, Map<TableName, String> defaults) {
  static final String TRIGGER_CLASS = "com.dbw.h2.engine.CaptureTrigger";

  /** A trigger, once for each kind of statement that fires it. */
  record Trigger(String name, String event, boolean isOwn) {}

  /** What H2 itself may write to a column. */
  enum Filling {
    NONE,
    COMPUTED,
    IDENTITY_ALWAYS,
    ON_UPDATE
  }

  /**
   * A table or a view.
   *
   * @param shape as in {@link TriggerName}
   * @param fillings for each column
   */
  record Relation(
      Table table, boolean isTable, String shape, List<Filling> fillings, List<Trigger> triggers) {
    List<String> ownTriggers() {
      return triggers.stream().filter(Trigger::isOwn).map(Trigger::name).distinct().toList();
    }

    /** Returns dbw's trigger, if there is just one. It may be out of date. */
    Optional<TriggerName> trigger() {
      List<String> own = ownTriggers();
      return own.size() == 1 ? TriggerName.parse(own.get(0)) : Optional.empty();
    }

    Triggers state() {
      if (trigger().filter(own -> own.layout().equals(Layouts.id(table))).isPresent()) {
        return Triggers.WORKING;
      }
      return ownTriggers().isEmpty() ? Triggers.NONE : Triggers.BROKEN;
    }

    Found found() {
      if (!isTable) {
        return new Found(table, Triggers.NONE, "is not an ordinary table", Nature.OTHER);
      }
      return new Found(table, state(), null, Nature.TABLE);
    }

    Relation withTriggers(List<Trigger> others) {
      return new Relation(table, isTable, shape, fillings, others);
    }
  }

  List<TableName> drawingFrom(TableName sequence) {
    String call = "NEXT VALUE FOR " + quote(sequence);
    return defaults.keySet().stream()
        .filter(t -> defaults.getOrDefault(t, "").contains(call))
        .toList();
  }

  static H2Catalog read(Sql sql) {
    Map<TableName, List<Trigger>> triggers = triggers(sql);
    Map<TableName, String> defaults = new HashMap<>();
    Map<TableName, Map<String, Filling>> columns = new HashMap<>();
    sql.list(
        """
        SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME,
          CASE WHEN IS_GENERATED = 'ALWAYS' THEN 'COMPUTED'
            WHEN IDENTITY_GENERATION = 'ALWAYS' THEN 'IDENTITY_ALWAYS'
            WHEN COLUMN_ON_UPDATE IS NOT NULL OR DOMAIN_NAME IS NOT NULL THEN 'ON_UPDATE'
            ELSE 'NONE' END,
          COLUMN_DEFAULT
        FROM INFORMATION_SCHEMA.COLUMNS ORDER BY ORDINAL_POSITION""",
        row -> {
          if (String.valueOf(row.getString(5)).contains("NEXT VALUE FOR")) {
            defaults.merge(name(row, 1), row.getString(5), String::concat);
          }
          columns
              .computeIfAbsent(name(row, 1), table -> new LinkedHashMap<>())
              .put(row.getString(3), Filling.valueOf(row.getString(4)));
          return true;
        });
    Constraints constraints = Constraints.read(sql);
    Map<TableName, Relation> relations = new LinkedHashMap<>();
    for (Map.Entry<TableName, Boolean> each : tables(sql)) {
      TableName name = each.getKey();
      Table bare = new Table(quote(name), name, List.of(), List.of());
      Optional<Relation> relation =
          each.getValue()
              ? describe(sql, name, columns.getOrDefault(name, Map.of()), constraints.keyOf(name))
              : Optional.of(new Relation(bare, false, "", List.of(), List.of()));
      relation.ifPresent(
          found -> relations.put(name, found.withTriggers(triggers.getOrDefault(name, List.of()))));
    }
    return new H2Catalog(relations, constraints, defaults);
  }

  /** Returns each name, and whether it is a table whose rows H2 stores. */
  private static List<Map.Entry<TableName, Boolean>> tables(Sql sql) {
    List<Map.Entry<TableName, Boolean>> all =
        sql.list(
            """
            SELECT TABLE_SCHEMA, TABLE_NAME, STORAGE_TYPE IN ('MEMORY', 'CACHED')
              AND TABLE_TYPE = 'BASE TABLE' AND TABLE_CLASS LIKE '%.MVTable'
            FROM INFORMATION_SCHEMA.TABLES
            WHERE UPPER(TABLE_SCHEMA) NOT IN ('INFORMATION_SCHEMA', 'PG_CATALOG')
              AND TABLE_TYPE <> 'LOCAL TEMPORARY' ORDER BY 1, 2""",
            row -> Map.entry(name(row, 1), row.getBoolean(3)));
    all.removeIf(
        each -> OwnSchema.has(String.valueOf(each.getKey().schema()), each.getKey().name()));
    return all;
  }

  static Map<TableName, List<Trigger>> triggers(Sql sql) {
    return triggers(sql, "");
  }

  static List<Trigger> triggersOn(TableName table, Sql sql) {
    return triggers(sql, "WHERE EVENT_OBJECT_TABLE = ?", table.name())
        .getOrDefault(table, List.of());
  }

  private static Map<TableName, List<Trigger>> triggers(Sql sql, String where, Object... values) {
    Map<TableName, List<Trigger>> all = new HashMap<>();
    sql.list(
        "SELECT EVENT_OBJECT_SCHEMA, EVENT_OBJECT_TABLE, TRIGGER_NAME, EVENT_MANIPULATION,"
            + " JAVA_CLASS FROM INFORMATION_SCHEMA.TRIGGERS "
            + where
            + " ORDER BY 3, 4",
        row ->
            all.computeIfAbsent(name(row, 1), table -> new ArrayList<>())
                .add(
                    new Trigger(
                        row.getString(3),
                        row.getString(4),
                        TRIGGER_CLASS.equals(row.getString(5)))),
        values);
    return all;
  }

  /**
   * Takes the types from a query's metadata, where they are spelt as the trigger sees them.
   *
   * @return nothing if the table has just been dropped or altered
   */
  private static Optional<Relation> describe(
      Sql sql, TableName name, Map<String, Filling> fillings, List<String> key) {
    List<String> names = List.copyOf(fillings.keySet());
    if (names.isEmpty() || !names.containsAll(key)) {
      return Optional.empty();
    }
    String select =
        names.stream().map(each -> quote(each)).collect(joining(", ", "SELECT ", " FROM "))
            + quote(name);
    return sql.link()
        .call(
            connection -> {
              try (PreparedStatement query = connection.prepareStatement(select)) {
                ResultSetMetaData about = query.getMetaData();
                List<Column> columns = new ArrayList<>();
                for (int i = 0; i < names.size(); i++) {
                  columns.add(SqlValues.column(names.get(i), about.getColumnTypeName(i + 1)));
                }
                Table table =
                    new Table(
                        quote(name), name, columns, key.stream().map(names::indexOf).toList());
                String shape = TriggerName.shapeOf(about);
                return Optional.of(
                    new Relation(table, true, shape, List.copyOf(fillings.values()), List.of()));
              } catch (SQLException e) {
                if (H2Errors.isNotFound(e.getErrorCode())) {
                  return Optional.empty();
                }
                throw e;
              }
            });
  }

  /** Reads a name from a schema's column and the one after it. */
  static TableName name(ResultSet row, int first) throws SQLException {
    return new TableName(row.getString(first), row.getString(first + 1));
  }
}

package com.dbw.oracle;

import com.dbw.Column;
import com.dbw.DbwException;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Resources;
import com.dbw.spi.RowReader;
import com.dbw.spi.portable.Backend.Found;
import com.dbw.spi.portable.OwnTable;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads Oracle's data dictionary. It uses plain JDBC because every start needs it, and jOOQ is slow
 * to load.
 */
final class Dictionary {
  static final String ORIGINAL_TABLE = "DBW_AUDIT";

  private static final String COLUMNS_OF_RELATIONS =
      "relations r JOIN all_tab_cols c ON c.owner = r.owner AND c.table_name = r.object_name";

  /** The columns count too, since LAST_DDL_TIME has whole seconds only. */
  private static final String FINGERPRINT =
      """
      SELECT SUM(ORA_HASH(r.object_id || ' ' || r.object_name || ' ' || NVL(r.data_object_id, 0)
        || TO_CHAR(r.last_ddl_time, 'YYYYMMDDHH24MISS') || c.column_name || ' ' || c.data_type))
      FROM %s
      UNION ALL SELECT SUM(ORA_HASH(object_name || object_type || status))
      FROM user_objects WHERE object_name LIKE 'DBW%%'
      UNION ALL SELECT SUM(ORA_HASH(trigger_name || status)) FROM user_triggers"""
          .formatted(COLUMNS_OF_RELATIONS);

  private static final String TABLES =
      """
      SELECT r.object_id, r.owner, r.object_name,
        (SELECT COUNT(*) FROM all_tables t
         WHERE t.owner = r.owner AND t.table_name = r.object_name AND t.nested = 'NO'
           AND t.temporary = 'N' AND NVL(t.iot_type, 'IOT') = 'IOT'
           AND t.table_name NOT LIKE 'MLOG$%' AND t.table_name NOT LIKE 'AQ$%'
           AND t.table_name NOT LIKE 'SYS_FBA%')
        - (SELECT COUNT(*) FROM all_queue_tables q
           WHERE q.owner = r.owner AND q.queue_table = r.object_name)
        - (SELECT COUNT(*) FROM all_external_tables x
           WHERE x.owner = r.owner AND x.table_name = r.object_name)
        - (SELECT COUNT(*) FROM all_mviews m
           WHERE m.owner = r.owner AND m.container_name = r.object_name)
      FROM relations r ORDER BY r.owner, r.object_name""";

  /** An XMLTYPE column is listed as virtual, though it is stored. */
  private static final String COLUMNS =
      """
      SELECT r.object_id, c.column_name, c.data_type, c.data_type_owner,
        c.data_precision, c.data_scale
      FROM %s
      WHERE c.user_generated = 'YES' AND (c.virtual_column = 'NO' OR c.data_type = 'XMLTYPE')
      ORDER BY r.object_id, c.internal_column_id"""
          .formatted(COLUMNS_OF_RELATIONS);

  private static final String KEYS =
      """
      SELECT r.object_id, c.column_name
      FROM relations r
      JOIN all_constraints k ON k.owner = r.owner AND k.table_name = r.object_name
      JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
      WHERE k.constraint_type = 'P' AND k.status = 'ENABLED'
      ORDER BY r.object_id, c.position""";

  /** No DDL can touch what is in the recycle bin. */
  private static final String TRIGGERS =
      """
      SELECT t.object_id, g.trigger_name, g.status, o.status
      FROM user_triggers g
      JOIN user_objects o ON o.object_name = g.trigger_name AND o.object_type = 'TRIGGER'
      JOIN all_objects t
        ON t.owner = g.table_owner AND t.object_name = g.table_name AND t.object_type = 'TABLE'
      WHERE g.table_name NOT LIKE 'BIN$%%'
        AND (g.trigger_name LIKE '%s%%' OR (g.trigger_name LIKE 'BIN$%%' AND EXISTS (
          SELECT 1 FROM user_source s
          WHERE s.name = g.trigger_name AND s.type = 'TRIGGER' AND s.text LIKE '%%%s%%')))"""
          .formatted(TriggerSource.PREFIX, TriggerSource.MARKER);

  /** TRUNCATE gives a table a new segment. So does ALTER TABLE MOVE, which looks the same. */
  private static final String REPLACED_SEGMENTS =
      """
      SELECT t.object_id, t.data_object_id
      FROM user_triggers g
      JOIN user_source s ON s.name = g.trigger_name AND s.type = 'TRIGGER'
      JOIN all_objects t
        ON t.owner = g.table_owner AND t.object_name = g.table_name AND t.object_type = 'TABLE'
      WHERE g.trigger_name LIKE '%1$s%%' AND t.data_object_id IS NOT NULL
        AND INSTR(s.text, '%2$s') > 0 AND INSTR(s.text, '%2$s' || t.data_object_id || '.') = 0"""
          .formatted(TriggerSource.PREFIX, TriggerSource.SEGMENT);

  private static final String REFERENCES_GRANTEES =
      """
      SELECT grantee FROM all_tab_privs
      WHERE table_schema = ? AND table_name = ? AND privilege = 'REFERENCES'
      UNION SELECT grantee FROM all_col_privs
      WHERE table_schema = ? AND table_name = ? AND privilege = 'REFERENCES'""";

  /** Each of these makes the ALL_ views show every table. */
  private static final List<String> SEE_ALL_TABLES =
      List.of("READ ANY TABLE", "SELECT ANY TABLE", "DELETE ANY TABLE");

  private final Sql sql;
  private final String relations = Resources.text(Dictionary.class, "relations.sql");

  /** One of dbw's triggers. */
  record Trigger(String tableId, String name, boolean fires) {}

  /** The session's system privileges, and those that it has in one schema only. */
  private record Privileges(Set<String> system, Set<Map.Entry<String, String>> bySchema) {
    boolean has(String privilege) {
      return system.contains(privilege);
    }

    boolean has(String privilege, @Nullable String schema) {
      return has(privilege) || (schema != null && bySchema.contains(Map.entry(privilege, schema)));
    }
  }

  Dictionary(Sql sql) {
    this.sql = sql;
  }

  String fingerprint() {
    return sql.texts(relations + FINGERPRINT).toString();
  }

  List<Found> tables() {
    String user = user();
    Map<String, List<Column>> columns = byTable(COLUMNS, Dictionary::column);
    Map<String, List<String>> keys = byTable(KEYS, row -> row.getString(2));
    Map<String, List<Trigger>> triggers =
        triggers().stream().collect(Collectors.groupingBy(Trigger::tableId));
    Privileges privileges = privileges();
    List<Found> tables =
        sql.list(
            relations + TABLES,
            row -> {
              String id = row.getString(1);
              Table table =
                  table(
                      id,
                      new TableName(row.getString(2), row.getString(3)),
                      columns.getOrDefault(id, List.of()),
                      keys.getOrDefault(id, List.of()));
              Triggers state = state(table, triggers.getOrDefault(id, List.of()));
              return row.getInt(4) > 0 && !table.columns().isEmpty()
                  ? new Found(table, state, obstacle(table, user, privileges), Nature.TABLE)
                  : new Found(table, state, "is not an ordinary table", Nature.OTHER);
            });
    tables.removeIf(found -> isOwn(found.table().name().name()));
    return tables;
  }

  /**
   * In another current schema, dbw would create its objects where the USER_ views do not look, and
   * take a trigger that has not compiled for sound.
   */
  private String user() {
    String user = sql.texts("SELECT USER FROM dual").get(0);
    String current = sql.link().call(Connection::getSchema);
    if (!user.equals(current)) {
      throw new DbwException(
          ("A logon trigger or the pool has set the current schema of %1$s to %2$s, but dbw works in"
                  + " the user's own. Connect as %2$s, or leave CURRENT_SCHEMA as it is.")
              .formatted(user, current));
    }
    return user;
  }

  private Privileges privileges() {
    return new Privileges(
        Set.copyOf(sql.texts("SELECT privilege FROM session_privs")),
        !is23OrNewer()
            ? Set.of()
            : Set.copyOf(
                sql.list(
                    "SELECT privilege, \"SCHEMA\" FROM session_schema_privs",
                    row -> Map.entry(row.getString(1), row.getString(2)))));
  }

  private boolean is23OrNewer() {
    return sql.link().call(connection -> connection.getMetaData().getDatabaseMajorVersion()) >= 23;
  }

  /** Returns a table's RESERVABLE columns, which an UPDATE may only add to or subtract from. */
  List<String> reservableColumns(TableName table) {
    return !is23OrNewer()
        ? List.of()
        : sql.texts(
            "SELECT column_name FROM all_tab_cols"
                + " WHERE owner = ? AND table_name = ? AND reservable_column = 'YES'",
            table.schema(),
            table.name());
  }

  /**
   * Tells whether ALL_CONSTRAINTS shows every foreign key to a table. It hides those of tables on
   * which the user has no privilege. Another user's key needs a grant of REFERENCES, and only the
   * table's owner sees all such grants.
   */
  boolean showsAllKeysTo(TableName table) {
    Privileges privileges = privileges();
    if (SEE_ALL_TABLES.stream().anyMatch(privileges::has)) {
      return true;
    }
    return user().equals(table.schema())
        && sql
            .texts(REFERENCES_GRANTEES, table.schema(), table.name(), table.schema(), table.name())
            .stream()
            .allMatch(grantee -> SEE_ALL_TABLES.stream().anyMatch(p -> privileges.has(p, grantee)));
  }

  /** Returns a table's DATA_OBJECT_ID, or 0 if it is partitioned or index-organized. */
  long segment(String tableId) {
    return sql.number(
        "SELECT data_object_id FROM all_objects WHERE object_id = ?", Long.valueOf(tableId));
  }

  /** Returns, by table id, each segment that is not the one which the table's trigger names. */
  Map<String, String> replacedSegments() {
    return sql
        .list(REPLACED_SEGMENTS, row -> Map.entry(row.getString(1), row.getString(2)))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, (one, same) -> one));
  }

  private static boolean isOwn(String table) {
    return table.equals(ORIGINAL_TABLE) || !OwnTable.among(List.of(table)).isEmpty();
  }

  private <T> Map<String, List<T>> byTable(String query, RowReader<T> reader) {
    return sql.query(
        relations + query,
        rows -> {
          Map<String, List<T>> lists = new HashMap<>();
          while (rows.next()) {
            lists
                .computeIfAbsent(rows.getString(1), id -> new ArrayList<>())
                .add(reader.read(rows));
          }
          return lists;
        });
  }

  /** A number's size is part of its type, since a smaller scale would round what undo restores. */
  private static Column column(ResultSet row) throws SQLException {
    String type = String.valueOf(row.getString(3));
    String owner = row.getString(4);
    String precision = row.getString(5);
    String scale = row.getString(6);
    if (owner != null && !type.equals("XMLTYPE")) {
      type = owner + "." + type;
    } else if (type.equals("NUMBER") && scale != null) {
      type += "(" + (precision == null ? "*" : precision) + "," + scale + ")";
    }
    return OracleType.column(row.getString(2), type);
  }

  private static Table table(String id, TableName name, List<Column> columns, List<String> key) {
    List<String> names = columns.stream().map(Column::name).toList();
    List<Integer> positions = key.stream().map(names::indexOf).toList();
    return new Table(id, name, columns, positions.contains(-1) ? List.of() : positions);
  }

  private static @Nullable String obstacle(Table table, String user, Privileges privileges) {
    String needed = user.equals(table.name().schema()) ? "CREATE TRIGGER" : "CREATE ANY TRIGGER";
    if (!privileges.has(needed) && !privileges.has("CREATE ANY TRIGGER", table.name().schema())) {
      return "needs a trigger, which takes GRANT %s TO %s".formatted(needed, user);
    }
    return TriggerSource.fits(table)
        ? null
        : "has too many columns for the 32 KB that Oracle allows a trigger";
  }

  static Triggers state(Table table, List<Trigger> found) {
    if (found.isEmpty()) {
      return Triggers.NONE;
    }
    Trigger wanted = new Trigger(table.id(), TriggerSource.name(table), true);
    return found.equals(List.of(wanted)) ? Triggers.WORKING : Triggers.BROKEN;
  }

  List<Trigger> triggers() {
    return sql.list(TRIGGERS, Dictionary::trigger);
  }

  List<Trigger> triggersOn(String tableId) {
    return sql.list(TRIGGERS + " AND t.object_id = ?", Dictionary::trigger, Long.valueOf(tableId));
  }

  private static Trigger trigger(ResultSet row) throws SQLException {
    boolean fires = row.getString(3).equals("ENABLED") && row.getString(4).equals("VALID");
    return new Trigger(row.getString(1), row.getString(2), fires);
  }

  /** Returns the names of the user's objects of a type that start with DBW. */
  List<String> own(String type) {
    return sql.texts(
        "SELECT object_name FROM user_objects WHERE object_type = ? AND object_name LIKE 'DBW%'",
        type);
  }

  /** Returns the compiler's errors for an object. */
  List<String> errors(String name) {
    return sql.texts(
        "SELECT text FROM user_errors WHERE name = ? AND attribute = 'ERROR'"
            + " ORDER BY type, sequence",
        name);
  }
}

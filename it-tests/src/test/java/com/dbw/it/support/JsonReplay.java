package com.dbw.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Checks that dbw's JSON, replayed on a database's old rows, gives exactly its new rows. */
public final class JsonReplay {
  private final TestDatabase db;
  private final Map<String, List<Map<String, String>>> rows;

  /** Takes the old rows now. */
  public JsonReplay(TestDatabase db) throws SQLException {
    this.db = db;
    this.rows = read();
  }

  public void check(List<Map<String, Object>> lines) throws SQLException {
    for (Map<String, Object> line : lines) {
      List<Map<String, String>> table = rows.get(line.get("schema") + "." + line.get("table"));
      if ("truncate".equals(line.get("op"))) {
        table.clear();
      }
      if (line.get("before") instanceof Map<?, ?> before) {
        assertThat(table.remove(texts(before))).as("the old row of %s", line).isTrue();
      }
      if (line.get("after") instanceof Map<?, ?> after) {
        table.add(texts(after));
      }
    }
    read()
        .forEach(
            (table, now) -> assertThat(rows.get(table)).containsExactlyInAnyOrderElementsOf(now));
  }

  private static Map<String, String> texts(Map<?, ?> row) {
    Map<String, String> texts = new HashMap<>();
    row.forEach(
        (name, value) ->
            texts.put(
                (String) name,
                value instanceof Boolean flag
                    ? (flag ? "t" : "f")
                    : value == null ? null : value.toString()));
    return texts;
  }

  private Map<String, List<Map<String, String>>> read() throws SQLException {
    Properties properties = new Properties();
    properties.putAll(
        Map.of("user", db.owner(), "password", db.password(), "binaryTransfer", "false"));
    Map<String, List<Map<String, String>>> all = new HashMap<>();
    try (Connection connection = DriverManager.getConnection(db.jdbcUrl(), properties);
        Statement statement = connection.createStatement()) {
      statement.execute("set timezone = 'UTC'");
      for (String table :
          db.query(
              "select 'public.' || relname from pg_class where relnamespace = 'public'::regnamespace"
                  + " and relkind in ('r', 'p') and not relispartition")) {
        all.put(table, read(statement.executeQuery("table " + table)));
      }
    }
    return all;
  }

  private static List<Map<String, String>> read(ResultSet result) throws SQLException {
    List<Map<String, String>> table = new ArrayList<>();
    while (result.next()) {
      Map<String, String> row = new HashMap<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        row.put(result.getMetaData().getColumnName(i), result.getString(i));
      }
      table.add(row);
    }
    return table;
  }
}

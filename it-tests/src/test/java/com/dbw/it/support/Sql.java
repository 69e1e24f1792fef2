package com.dbw.it.support;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Runs SQL as written, on a short-lived connection. A failure's cause is the SQLException. */
public final class Sql {
  public interface Connector {
    Connection connect() throws SQLException;
  }

  private Sql() {}

  public static void execute(Connector connector, String... sql) {
    try (Connection connection = connector.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String each : sql) {
        statement.execute(each);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  public static List<String> query(Connector connector, String sql) {
    try (Connection connection = connector.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery(sql);
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.add(result.getString(column));
        }
        rows.add(row.toString());
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }
}

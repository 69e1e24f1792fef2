package com.dbw.sqlite;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import com.dbw.spi.portable.Backend;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;

/** SQLite files. */
public final class SqliteDialect implements Dialect {
  private static final String PREFIX = "jdbc:sqlite:";

  /** Read and write but not create, so that a mistyped path is an error; and take file: URIs. */
  private static final String OPEN_MODE = String.valueOf(0x02 | 0x40);

  @Override
  public String type() {
    return "sqlite";
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    String url = config.connectionString();
    String file = url == null || !accepts(url) ? "" : url.substring(PREFIX.length());
    if (url == null || file.isEmpty() || file.contains(":memory:")) {
      throw new UsageException("SQLite needs a file, as in connectionString: jdbc:sqlite:shop.db");
    }
    String place = file.replaceFirst("\\?.*", "");
    Map<String, String> properties = Map.of("open_mode", OPEN_MODE, "busy_timeout", "3000");
    return new Endpoint(
        "org.sqlite.JDBC", url, properties, place, place.replaceFirst(".*[/\\\\]", ""), null);
  }

  @Override
  public DatabaseException explain(SQLException error, String place) {
    String text = String.valueOf(error.getMessage());
    int code = error.getErrorCode() & 0xff;
    if (code == 5 || code == 6) { // SQLITE_BUSY, SQLITE_LOCKED
      String message = "Another connection is writing to %s. Let it finish.".formatted(place);
      return new DatabaseException(Reason.BLOCKED, message, error);
    } else if (code == 14 || text.contains("does not exist")) { // SQLITE_CANTOPEN
      String message = "Cannot open %s. Check the path and its permissions.".formatted(place);
      return new DatabaseException(Reason.UNAVAILABLE, message, error);
    }
    Reason reason = text.contains("no such table: dbw_") ? Reason.NOT_INSTALLED : Reason.OTHER;
    return new DatabaseException(reason, "%s reports: %s.".formatted(place, text), error);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet encoding = statement.executeQuery("pragma encoding")) {
      if (encoding.next() && !encoding.getString(1).equals("UTF-8")) {
        throw new DbwException("The file's text is UTF-16. This dialect reads UTF-8 only.");
      }
    }
  }

  @Override
  public TriggerCapture triggers(Link link) {
    return Backend.capture(link, new SqliteBackend(new Sql(link)));
  }

  /** SQLite refuses to drop a column that a trigger names. */
  @Override
  public boolean keepsTriggers() {
    return false;
  }

  @Override
  public Replayer replayer(Link link) {
    return new SqliteReplayer(new Sql(link));
  }
}

package com.dbw.oracle;

import com.dbw.DbwException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.DatabaseException;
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

/** Oracle 18c or newer. */
public final class OracleDialect implements Dialect {
  private static final int OLDEST_VERSION = 18;

  @Override
  public String type() {
    return "oracle";
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith("jdbc:oracle:");
  }

  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    return OracleUrl.endpoint(config);
  }

  @Override
  public DatabaseException explain(SQLException error, String place) {
    return OracleErrors.explain(error, place);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    int version = connection.getMetaData().getDatabaseMajorVersion();
    if (version < OLDEST_VERSION) {
      throw new DbwException(
          "The server runs Oracle %d. dbw needs %dc or newer.".formatted(version, OLDEST_VERSION));
    }
    if (!connection.getAutoCommit() && isInTransaction(connection)) {
      throw new DbwException(
          "The data source gave dbw a connection with uncommitted changes, which dbw would commit."
              + " Give it the pool itself, not a transaction-aware wrapper.");
    }
    // An Autonomous Database's _high and _medium services enable parallel DML. With it, a
    // transaction that has changed a table cannot touch it again (ORA-12838).
    try (Statement statement = connection.createStatement()) {
      statement.execute("ALTER SESSION DISABLE PARALLEL DML");
    }
  }

  private static boolean isInTransaction(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet id =
            statement.executeQuery("SELECT DBMS_TRANSACTION.LOCAL_TRANSACTION_ID FROM dual")) {
      return id.next() && id.getString(1) != null;
    }
  }

  @Override
  public TriggerCapture triggers(Link link) {
    return Backend.capture(link, new OracleBackend(new Sql(link)));
  }

  /** Once a column is dropped, a trigger that names it fails every write with ORA-04098. */
  @Override
  public boolean keepsTriggers() {
    return false;
  }

  @Override
  public Replayer replayer(Link link) {
    return new OracleReplayer(new Sql(link));
  }
}

package com.dbw.postgres;

import com.dbw.DbwException;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.config.DatabaseConfig;
import com.dbw.postgres.internal.catalog.KeyReader;
import com.dbw.postgres.internal.connection.PostgresErrors;
import com.dbw.postgres.internal.connection.PostgresUrl;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.trigger.PostgresTriggers;
import com.dbw.postgres.internal.undo.PostgresReplayer;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.postgresql.PGConnection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/** PostgreSQL 13 or newer. */
public final class PostgresDialect implements Dialect {
  private static final int OLDEST_VERSION = 13;

  @Override
  public String type() {
    return "postgresql";
  }

  @Override
  public boolean accepts(String url) {
    return PostgresUrl.accepts(url);
  }

  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    return PostgresUrl.endpoint(config, System.getenv());
  }

  @Override
  public DatabaseException explain(SQLException error, String place) {
    return PostgresErrors.explain(error, place);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    int version = connection.getMetaData().getDatabaseMajorVersion();
    if (version < OLDEST_VERSION) {
      throw new DbwException(
          "The server runs PostgreSQL %d. dbw needs %d or newer."
              .formatted(version, OLDEST_VERSION));
    }
    if (connection.isWrapperFor(BaseConnection.class)
        && connection.unwrap(BaseConnection.class).getTransactionState() != TransactionState.IDLE) {
      throw new DbwException(
          "The data source gave dbw a connection in the middle of a transaction, which dbw would"
              + " commit. Give it the pool itself, not a transaction-aware wrapper.");
    }
  }

  /** A statement's own cancel does nothing while further rows are fetched, or during COPY. */
  @Override
  public Optional<Link.Action> canceller() {
    return Optional.of(connection -> connection.unwrap(PGConnection.class).cancelQuery());
  }

  @Override
  public TriggerCapture triggers(Link link) {
    return PostgresTriggers.on(link);
  }

  @Override
  public TableKeys keys(Link link, TableName table) {
    return KeyReader.read(new Sql(link), table);
  }

  @Override
  public boolean seesStatements() {
    return true;
  }

  @Override
  public Replayer replayer(Link link) {
    return new PostgresReplayer(link);
  }
}

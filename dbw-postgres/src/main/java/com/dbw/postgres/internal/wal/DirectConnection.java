package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Link;
import com.dbw.spi.LogicalCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A connection that a stream keeps for itself. Unlike other links it may hold state, and it does
 * not connect by itself.
 */
final class DirectConnection implements Link {
  private static final int NETWORK_TIMEOUT_MS = 30_000;

  private final Database database;
  private final LogicalCapture.Connections connections;
  private volatile @Nullable Connection connection;
  private volatile DatabaseException failure = closed();

  DirectConnection(Database database, LogicalCapture.Connections connections) {
    this.database = database;
    this.connections = connections;
  }

  static DatabaseException closed() {
    return new DatabaseException(Reason.UNAVAILABLE, "The stream of changes is closed.", null);
  }

  void open() {
    try {
      // Each statement is planned once, and its later results are binary.
      Connection opened = connections.open(Map.of("prepareThreshold", "1"));
      connection = opened;
      opened.setNetworkTimeout(Runnable::run, NETWORK_TIMEOUT_MS);
    } catch (SQLException e) {
      throw connections.explain(e);
    }
    execute(
        OwnSettings.NO_TIME_LIMITS
            + "; set search_path = pg_catalog, pg_temp; set jit = off;"
            + " set plan_cache_mode = force_generic_plan; set default_transaction_isolation = 'read committed'");
  }

  void execute(String sql) {
    run(
        open -> {
          try (Statement statement = open.createStatement()) {
            statement.execute(sql);
          }
        });
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public <T> T call(Work<T> work) {
    Connection open = connection;
    if (open == null) {
      throw failure;
    }
    try {
      return work.on(open);
    } catch (SQLException e) {
      throw connection == null ? failure : connections.explain(e);
    }
  }

  /** Cuts the connection, from any thread. Calls fail with the reason from here on. */
  synchronized void abort(DatabaseException reason) {
    Connection open = connection;
    if (open != null) {
      failure = reason;
      connection = null;
      try {
        open.close();
      } catch (SQLException e) {
        reason.addSuppressed(e);
      }
    }
  }
}

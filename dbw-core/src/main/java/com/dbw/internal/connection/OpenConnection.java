package com.dbw.internal.connection;

import com.dbw.spi.Link;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/** A connection that is ready for dbw: checked by its dialect, and in auto-commit. */
final class OpenConnection {
  private final Connection jdbc;
  private final Link.Action canceller;

  /** The setting to restore, since the connection may go back to a pool. */
  private final boolean hadAutoCommit;

  private OpenConnection(Connection jdbc, Link.Action canceller, boolean hadAutoCommit) {
    this.jdbc = jdbc;
    this.canceller = canceller;
    this.hadAutoCommit = hadAutoCommit;
  }

  static OpenConnection open(Connector connector) throws SQLException {
    Connection jdbc = connector.open();
    try {
      connector.dialect().prepare(jdbc);
      boolean hadAutoCommit = jdbc.getAutoCommit();
      jdbc.setAutoCommit(true);
      Optional<Link.Action> canceller = connector.dialect().canceller();
      if (canceller.isPresent()) {
        return new OpenConnection(jdbc, canceller.get(), hadAutoCommit);
      }
      StatementTracker tracker = new StatementTracker(jdbc);
      return new OpenConnection(tracker.connection(), any -> tracker.cancelAll(), hadAutoCommit);
    } catch (SQLException | RuntimeException e) {
      jdbc.close();
      throw e;
    }
  }

  Connection jdbc() {
    return jdbc;
  }

  /** May be called from any thread. */
  void cancelStatement() throws SQLException {
    canceller.on(jdbc);
  }

  boolean isLost() {
    try {
      return jdbc.isClosed();
    } catch (SQLException e) {
      return true;
    }
  }

  /** Closes the connection. Some drivers would commit an open transaction here, Oracle's too. */
  void close() {
    try (jdbc) {
      if (!jdbc.getAutoCommit()) {
        jdbc.rollback();
      }
      jdbc.setAutoCommit(hadAutoCommit);
    } catch (SQLException e) {
      LoggerFactory.getLogger(OpenConnection.class).debug("Cannot close the connection", e);
    }
  }
}

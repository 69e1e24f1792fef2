package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.Execution;
import com.dbw.jdbc.StatementListener;
import com.dbw.jdbc.internal.capture.DriverCall;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Times statements for their listeners.
 *
 * @param showsText false under a mask, whose values any text, parameter or error may hold
 */
public record StatementTimer(List<StatementListener> listeners, boolean showsText) {
  private static final Logger LOG = LoggerFactory.getLogger(StatementTimer.class);

  boolean hasListeners() {
    return !listeners.isEmpty();
  }

  @Nullable Object time(String sql, List<Parameters> entries, DriverCall call) throws SQLException {
    long start = System.nanoTime();
    String failure = null;
    try {
      return call.run();
    } catch (SQLException e) {
      failure = String.valueOf(e.getSQLState());
      throw e;
    } finally {
      Duration duration = Duration.ofNanos(System.nanoTime() - start);
      tell(
          showsText
              ? new Execution(
                  sql, entries.stream().map(Parameters::values).toList(), duration, failure)
              : new Execution(null, List.of(), duration, failure));
    }
  }

  private void tell(Execution execution) {
    for (StatementListener listener : listeners) {
      try {
        listener.executed(execution);
      } catch (Throwable e) {
        // Even an Error: the statement has run, and the application must not think otherwise.
        LOG.error("A statement listener of dbw failed.", e);
      }
    }
  }
}

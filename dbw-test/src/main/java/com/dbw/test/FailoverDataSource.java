package com.dbw.test;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import javax.sql.DataSource;

/**
 * The data sources that have one {@link Login}. A watcher outlives a test class, which may close
 * its pool; the watcher then borrows from another. Thread-safe.
 */
final class FailoverDataSource {
  private final Deque<DataSource> newestFirst = new ConcurrentLinkedDeque<>();

  /** Adds a data source, or moves it to the front. */
  void prefer(DataSource dataSource) {
    if (!dataSource.equals(newestFirst.peekFirst())) {
      boolean known = newestFirst.contains(dataSource);
      // Added first, so that a thread which is connecting never misses it.
      newestFirst.addFirst(dataSource);
      if (known) {
        newestFirst.removeLastOccurrence(dataSource);
      }
    }
  }

  /** Tells whether another data source than this one still gives connections. */
  boolean hasOpenBeside(DataSource closing) {
    for (DataSource other : List.copyOf(newestFirst)) {
      if (!other.equals(closing)) {
        try (Connection unused = other.getConnection()) {
          return true;
        } catch (SQLException e) {
          newestFirst.remove(other);
        }
      }
    }
    return false;
  }

  void remove(DataSource dataSource) {
    newestFirst.remove(dataSource);
  }

  /** Returns a data source that borrows from the first of them that is still open. */
  DataSource asDataSource() {
    return Proxies.of(
        DataSource.class,
        (proxy, method, arguments) ->
            method.getName().equals("getConnection")
                ? borrow()
                : method.invoke(newestFirst.getFirst(), arguments));
  }

  private Connection borrow() throws SQLException {
    SQLException first = null;
    for (DataSource dataSource : newestFirst) {
      try {
        return dataSource.getConnection();
      } catch (SQLTransientException e) {
        if (e.getCause() != null) {
          throw e; // the pool is not exhausted: it cannot connect
        }
        throw new SQLException(
            e.getMessage()
                + " dbw needs one connection more than the tests hold. Enlarge the pool, or use"
                + " DbwExtension.watching(url, user, password).",
            e.getSQLState(),
            e);
      } catch (SQLException e) {
        first = first == null ? e : first;
      }
    }
    throw first == null ? new SQLException("No data source is known.") : first;
  }
}

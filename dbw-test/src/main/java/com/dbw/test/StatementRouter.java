package com.dbw.test;

import com.dbw.DbwException;
import com.dbw.spi.StatementFeed;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** Hands each statement that goes through a proxy to the test that made it. One serves a run. */
final class StatementRouter {
  private static final String HOW =
      "Add dbw-jdbc, and put jdbc:dbw:tables=~*: in place of the jdbc: in the data source's URL, or"
          + " wrap the data source with JdbcWatcher.";

  private final Map<DataSource, Optional<StatementFeed>> feeds = new ConcurrentHashMap<>();
  private final List<Route> routes = new CopyOnWriteArrayList<>();

  /** A test's tie to a proxy. */
  final class Route implements Consumer<String> {
    private final Optional<StatementFeed> feed;
    private final StatementCounter counter;
    private final BooleanSupplier isOnThisThread;

    private Route(
        Optional<StatementFeed> feed, StatementCounter counter, BooleanSupplier isOnThisThread) {
      this.feed = feed;
      this.counter = counter;
      this.isOnThisThread = isOnThisThread;
    }

    StatementCounter counter() {
      return counter;
    }

    /** A test that runs alone also has the statements of other threads, such as a web server's. */
    @Override
    public void accept(String sql) {
      if (isCalledByDbw()) {
        return;
      }
      List<Route> others = routes.stream().filter(other -> !other.equals(this)).toList();
      if (isOnThisThread.getAsBoolean()
          || others.stream().noneMatch(other -> other.feed.equals(feed))) {
        counter.add(sql);
      } else if (others.stream().noneMatch(other -> other.isOnThisThread.getAsBoolean())) {
        counter.addUnattributed();
      }
    }

    void close() {
      feed.ifPresent(open -> open.remove(this));
      routes.remove(this);
    }
  }

  /** Starts counting for a test. */
  Route open(ConnectionSource source, BooleanSupplier isOnThisThread) {
    Optional<StatementFeed> feed = Optional.empty();
    String whyNot =
        "the extension has a URL, and so does not know the application's connections. Use watching(dataSource). ";
    if (source instanceof ConnectionSource.OfDataSource known) {
      feed = feeds.computeIfAbsent(known.dataSource(), StatementRouter::feedOf);
      whyNot = "the data source does not go through dbw's proxy. ";
    }
    Route route =
        new Route(
            feed, new StatementCounter(feed.isPresent() ? null : whyNot + HOW), isOnThisThread);
    routes.add(route);
    feed.ifPresent(open -> open.add(route));
    return route;
  }

  private static Optional<StatementFeed> feedOf(DataSource dataSource) {
    try (Connection connection = dataSource.getConnection()) {
      return connection.isWrapperFor(StatementFeed.class)
          ? Optional.of(connection.unwrap(StatementFeed.class))
          : Optional.empty();
    } catch (SQLException e) {
      throw new DbwException("The data source gives no connection: " + e.getMessage(), e);
    }
  }

  /**
   * dbw borrows from the same pool, and reads through the test's own connection, on the test's
   * thread and on others. Only the caller tells its statements from the application's.
   */
  private static boolean isCalledByDbw() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(frame -> frame.getClassName().startsWith("com.dbw.internal.")));
  }
}

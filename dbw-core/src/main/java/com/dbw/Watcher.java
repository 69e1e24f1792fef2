package com.dbw;

import com.dbw.config.ColumnList;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.session.Listening;
import com.dbw.internal.session.TransientWatch;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.ReplayBuffer;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Captures the changes made to a database, and takes them back.
 *
 * <pre>{@code
 * try (Watcher watcher = Watcher.open(dataSource)) {
 *   Changes changes = watcher.capture(() -> shop.checkout(cart));
 *   watcher.undo(changes);
 * }
 * }</pre>
 *
 * <p>A watcher is thread-safe, and captures may overlap. It needs its dialect on the class path,
 * and a role that owns the tables. From a data source it borrows one connection at a time, for the
 * length of a call and never while your code runs. Failures are {@link DbwException}s.
 */
public final class Watcher implements AutoCloseable {
  private final Supplier<TransientWatch> watches;
  private final TransientWatch watch;
  private final ApplicationConnections application;
  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();
  private volatile boolean closing;

  private Watcher(Supplier<TransientWatch> watches) {
    this.watches = watches;
    this.watch = watches.get();
    this.application =
        new ApplicationConnections(watch.database().link().connector(), watch.database().log());
  }

  /** Watches every table that the role may, and returns once capture is active. */
  public static Watcher open(DataSource dataSource) {
    return builder(dataSource).open();
  }

  /** Like {@link #open(DataSource)}. The URL is a JDBC URL, or the database's own kind. */
  public static Watcher open(String url, @Nullable String user, @Nullable String password) {
    return builder(url, user, password).open();
  }

  /** Returns a builder, to choose tables and columns. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(() -> Connector.of(dataSource));
  }

  /** Like {@link #builder(DataSource)}. */
  public static Builder builder(String url, @Nullable String user, @Nullable String password) {
    return new Builder(() -> Connector.of(DatabaseConfig.ofUrl(url, user, password)));
  }

  /**
   * Runs a block, and returns everything that was committed while it ran, by anyone. It does not
   * sleep, and lets the block's exception through.
   */
  public <E extends Exception> Changes capture(Block<E> block) throws E {
    Capture capture = start();
    block.run();
    return capture.changes();
  }

  /**
   * Runs a block, and returns what one connection changed meanwhile, committed or not. The
   * connection's transaction stays as it is, and may be rolled back afterwards.
   */
  public <E extends Exception> Changes capture(Connection connection, Block<E> block) throws E {
    Capture capture = start();
    block.run();
    return capture.changesWith(connection).by(connection);
  }

  /** Starts a capture that is not tied to a block. Tables created before this call are watched. */
  public Capture start() {
    return new Capture(watch, watch.now());
  }

  /** Returns what {@link Transaction#session} holds for an open connection's changes. */
  public String sessionOf(Connection connection) {
    return watch.sessionOf(connection);
  }

  /**
   * Returns a connection for your own work, which you close: one from the data source, or a new one
   * to the URL, with the application name that the driver would give it.
   */
  public Connection connect() {
    watch.requireOpen();
    return application.open();
  }

  /** Returns who the database takes {@link #connect}'s connections for, if the dialect can tell. */
  public Optional<Writer> writer() {
    watch.requireOpen();
    return application.writer();
  }

  /**
   * Takes changes back, all or nothing. Ignored and masked columns are restored too; sequences are
   * not wound back. The undo is itself a change, and can be captured.
   *
   * @throws UndoRefusedException if the rows cannot be put back exactly; if a change is not
   *     committed; or if anyone but {@link #writer} and dbw itself wrote, and none of the {@code
   *     by…} methods of {@link Changes} says whose changes are meant
   */
  public void undo(Changes changes) {
    HistoryUndo undoing = new HistoryUndo(watch.database(), changes.tablesInScope());
    try (ReplayBuffer recording = undoing.recording()) {
      changes.recordFor(watch, recording);
      changes.requireWrittenBy(application::writer);
      if (!recording.isEmpty()) {
        Runnable apply = () -> undoing.apply(recording, done -> {});
        watch.database().link().run(connection -> ApplicationConnections.asDbw(connection, apply));
      }
    }
  }

  /**
   * Hands each transaction that commits from now on to a listener, in order, on one thread of
   * dbw's. A notice comes as changes without operations. A subscription has a connection of its
   * own, or keeps borrowing one from the data source.
   */
  public Subscription listen(Consumer<Changes> listener) {
    List<Operation> transaction = new ArrayList<>();
    TransientWatch own = another();
    return subscribe(
        own,
        true,
        new Output() {
          @Override
          public void operation(Operation operation) {
            transaction.add(operation);
          }

          @Override
          public void endTransaction() {
            Changes changes = Changes.ofCommitted(watch, own.tables(), transaction, List.of());
            transaction.clear();
            listener.accept(changes);
          }

          @Override
          public void notice(Notice notice) {
            listener.accept(Changes.ofCommitted(watch, own.tables(), List.of(), List.of(notice)));
          }
        });
  }

  /**
   * Like {@link #listen}, one operation at a time, for transactions that are larger than memory.
   */
  public Subscription stream(Output output) {
    return subscribe(another(), false, output);
  }

  private TransientWatch another() {
    watch.requireOpen();
    return watches.get();
  }

  private Subscription subscribe(TransientWatch own, boolean wholeRows, Output output) {
    Listening listening = new Listening(own, wholeRows, output);
    Subscription subscription =
        new Subscription() {
          @Override
          public void close() {
            try {
              listening.close();
            } finally {
              subscriptions.remove(this);
            }
          }
        };
    subscriptions.add(subscription);
    if (closing) {
      subscription.close();
      throw TransientWatch.closedError();
    }
    return subscription;
  }

  /**
   * Ends the subscriptions, and removes what only this watcher needed: its triggers and, if nothing
   * else has ever watched the database, dbw's own objects. It waits up to 30 seconds for a
   * transaction that holds a table. Closing twice does nothing.
   *
   * @throws DbwException after all that, if an exception had ended a subscription
   */
  @Override
  public void close() {
    closing = true;
    try (watch) {
      closeAll(List.copyOf(subscriptions).iterator());
    }
  }

  /** Goes on after a failure, and throws one with the others suppressed. */
  private static void closeAll(Iterator<Subscription> rest) {
    if (rest.hasNext()) {
      Subscription first = rest.next();
      try (first) {
        closeAll(rest);
      }
    }
  }

  /** Code whose changes are captured. */
  @FunctionalInterface
  public interface Block<E extends Exception> {
    void run() throws E;
  }

  /** A listener's tie to a watcher. */
  public interface Subscription extends AutoCloseable {
    /**
     * Ends it. No call to the listener starts after this returns.
     *
     * @throws DbwException if an exception, the listener's own included, ended it earlier
     */
    @Override
    void close();
  }

  /** The choices for a watcher. Each call adds to those before it. Not thread-safe. */
  public static final class Builder {
    private final Supplier<Connector> connector;
    private final List<String> tables = new ArrayList<>();
    private final List<String> ignored = new ArrayList<>();
    private final List<String> masked = new ArrayList<>();
    private boolean withQueries;

    private Builder(Supplier<Connector> connector) {
      this.connector = connector;
    }

    /** Watches only these tables: names, qualified names or globs. A leading {@code ~} excludes. */
    public Builder tables(String... names) {
      tables.addAll(List.of(names));
      return this;
    }

    /**
     * Leaves out columns, named alone, after their table, or by globs. An update of only these is
     * left out whole. Key columns always stay.
     */
    public Builder ignore(String... columns) {
      ignored.addAll(List.of(columns));
      return this;
    }

    /** Hides the values of columns, but not whether they changed. It hides all statements too. */
    public Builder mask(String... columns) {
      masked.addAll(List.of(columns));
      return this;
    }

    /** Gives each operation the text of its statement, where the database has it. */
    public Builder withQueries() {
      withQueries = true;
      return this;
    }

    /**
     * Opens the watcher, and returns once capture is active. It waits up to 30 seconds for a
     * transaction that holds a table.
     *
     * @throws UsageException if a named table does not exist
     */
    public Watcher open() {
      Connector opened = connector.get();
      Target target =
          Target.ofUrl(opened.endpoint().url()).withTables(TableList.of(tables, "Watcher.tables"));
      View view =
          new View(
              Filter.ALL,
              new ColumnList(ignored),
              new ColumnList(masked),
              false,
              withQueries,
              false);
      return new Watcher(() -> new TransientWatch(target, opened, view));
    }
  }
}

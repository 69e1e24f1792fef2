package com.dbw;

import com.dbw.config.ColumnList;
import com.dbw.config.DatabaseConfig;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.connection.WrapperUrl;
import com.dbw.internal.session.Closing;
import com.dbw.internal.source.ChangeCollector;
import com.dbw.internal.source.ChangeCollector.Collected;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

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
  private final Function<View, Session> sessions;
  private final View view;
  private final Session session;
  private final ChangeCollector collector;
  private final Set<Subscription> subscriptions = ConcurrentHashMap.newKeySet();

  /** Held only so that Testcontainers does not stop the container between two calls. */
  private final @Nullable Connection container;

  private volatile boolean closing;

  private Watcher(Function<View, Session> sessions, View view, @Nullable Connection container) {
    this.container = container;
    this.sessions = sessions;
    this.view = view;
    this.session = sessions.apply(view);
    this.collector = session.collector();
  }

  /** Watches every table that the role may, and returns once capture is active. */
  public static Watcher open(DataSource dataSource) {
    return builder(dataSource).open();
  }

  /**
   * Like {@link #open(DataSource)}. The URL is a JDBC URL, or the database's own kind. That of
   * Testcontainers, {@code jdbc:tc:}, keeps its container running until {@link #close}. With that
   * of dbw's proxy, {@code jdbc:dbw:}, the watcher connects directly, and takes over the masks.
   */
  public static Watcher open(String url, @Nullable String user, @Nullable String password) {
    return builder(url, user, password).open();
  }

  /** Returns a builder, to choose tables and columns. */
  public static Builder builder(DataSource dataSource) {
    return new Builder(() -> Session.builder(dataSource), Optional::empty);
  }

  /** Like {@link #builder(DataSource)}. */
  public static Builder builder(String url, @Nullable String user, @Nullable String password) {
    WrapperUrl parts = WrapperUrl.parse(url);
    return new Builder(
            () -> Session.builder(Target.of(DatabaseConfig.ofUrl(parts.target(), user, password))),
            parts::connectToContainer)
        .mask(parts.masks());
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
    return session.capture();
  }

  /**
   * Returns a part of what the database has stored, which may be older than this watcher if the
   * {@code dbw} command has been watching.
   */
  public Changes history(Selection selection) {
    return session.changes(selection);
  }

  /**
   * Returns the baselines that were {@link Baseline#store stored} by processes of this user and
   * machine that have died, the latest first.
   */
  public List<Baseline> abandonedBaselines() {
    return collector.abandonedBaselines();
  }

  /** Returns the tables that this watcher cannot watch, though its role may change their rows. */
  public List<Status.TableStatus> skippedButWritable() {
    return session.triggers().get(0).skippedButWritable();
  }

  /** Returns what {@link Transaction#session} holds for an open connection's changes. */
  public String sessionOf(Connection connection) {
    return collector.sessionOf(connection);
  }

  /**
   * Returns a connection for your own work, which you close: one from the data source, or a new one
   * to the URL, with the application name that the driver would give it.
   */
  public Connection connect() {
    return collector.application().open();
  }

  /** Returns who the database takes {@link #connect}'s connections for, if the dialect can tell. */
  public Optional<Writer> writer() {
    return collector.application().writer();
  }

  /**
   * Takes changes back, all or nothing. Ignored and masked columns are restored too; sequences are
   * left to a {@link Baseline}. The undo is itself a change, and can be captured. An undo without a
   * selection passes over both from then on.
   *
   * @throws UndoRefusedException if the rows cannot be put back exactly; if a change is not
   *     committed; or if anyone but {@link #writer} and dbw itself wrote, and none of the {@code
   *     by…} methods of {@link Changes} says whose changes are meant; or if the schema changed
   *     meanwhile, for which there is {@link #undoRows}
   */
  public void undo(Changes changes) {
    try (Undo undo = session.undo(changes)) {
      apply(undo, changes);
    }
  }

  /**
   * Like {@link #undo}, also across schema changes, which stay.
   *
   * @throws UndoRefusedException also if a row's table has since been converted, reshaped or made
   *     anew
   */
  public void undoRows(Changes changes) {
    try (Undo undo = session.undo(changes)) {
      apply(undo.rowsOnly(), changes);
    }
  }

  private void apply(Undo undo, Changes changes) {
    try {
      changes.requireWrittenBy(this::writer);
    } catch (UndoRefusedException e) {
      undo.checkSchema(); // a new table's rows have no known writer, and the table is the real news
      throw e;
    }
    undo.apply(done -> {});
  }

  /**
   * Hands each transaction that commits from now on to a listener, in order, on one thread of
   * dbw's. A notice comes as changes without operations. A subscription has a connection of its
   * own, or keeps borrowing one from the data source.
   */
  public Subscription listen(Consumer<Changes> listener) {
    Session own = another(view.whole());
    List<Operation> transaction = new ArrayList<>();
    List<Notice> afterTransaction = new ArrayList<>();
    BiFunction<List<Operation>, List<Notice>, Changes> committed =
        (operations, notices) ->
            Changes.of(
                collector,
                new Collected(
                    own.sources().get(0).tables(), operations, notices, Long.MAX_VALUE, List.of()));
    return subscribe(
        own,
        new Output() {
          @Override
          public void operation(Operation operation) {
            transaction.add(operation);
          }

          @Override
          public void endTransaction() {
            Changes changes = committed.apply(List.copyOf(transaction), List.of());
            transaction.clear();
            listener.accept(changes);
            afterTransaction.forEach(this::notice);
            afterTransaction.clear();
          }

          @Override
          public void notice(Notice notice) {
            if (notice.kind() == Notice.Kind.SCHEMA && !transaction.isEmpty()) {
              afterTransaction.add(notice);
            } else {
              listener.accept(committed.apply(List.of(), List.of(notice)));
            }
          }
        });
  }

  /**
   * Like {@link #listen}, one operation at a time, for transactions that are larger than memory.
   */
  public Subscription stream(Output output) {
    return subscribe(another(view), output);
  }

  private Session another(View shown) {
    collector.requireOpen();
    return sessions.apply(shown);
  }

  private Subscription subscribe(Session own, Output output) {
    Subscription subscription = new SubscriptionThread(own, output, subscriptions::remove);
    subscriptions.add(subscription);
    if (closing) { // close() may have passed over it
      subscription.close();
      throw new DbwException("This watcher is closed. Open another.");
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
    try (session) {
      Closing.all(List.copyOf(subscriptions), Subscription::close);
    } finally {
      release(container);
    }
  }

  private static void release(@Nullable Connection container) {
    try {
      if (container != null) {
        container.close();
      }
    } catch (SQLException e) {
      LoggerFactory.getLogger(Watcher.class).debug("Cannot close the container's connection", e);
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
    private final Supplier<Session.Builder> builders;
    private final Supplier<Optional<Connection>> container;
    private final List<String> tables = new ArrayList<>();
    private final List<String> ignored = new ArrayList<>();
    private final List<String> masked = new ArrayList<>();
    private boolean withQueries;

    private Builder(Supplier<Session.Builder> builders, Supplier<Optional<Connection>> container) {
      this.container = container;
      this.builders = builders;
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
      TableList watched = TableList.of(tables, "Watcher.tables");
      View view =
          new View(
              Filter.ALL,
              new ColumnList(ignored),
              new ColumnList(masked),
              false,
              withQueries,
              false);
      Connection held = container.get().orElse(null);
      try {
        return new Watcher(shown -> start(watched, shown), view, held);
      } catch (RuntimeException e) {
        release(held);
        throw e;
      }
    }

    private Session start(TableList watched, View view) {
      Session session =
          builders
              .get()
              .tables(watched)
              .view(view)
              .notices(notice -> LoggerFactory.getLogger(Watcher.class).warn("{}", notice))
              .temporary()
              .connect();
      try {
        session.start();
        return session;
      } catch (RuntimeException e) {
        try (session) {
          throw e;
        }
      }
    }
  }
}

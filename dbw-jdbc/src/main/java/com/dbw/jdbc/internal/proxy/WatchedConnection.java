package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.ConnectionTracker;
import com.dbw.jdbc.internal.capture.DriverCall;
import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.Command.Plain;
import com.dbw.jdbc.internal.sql.Command.Savepoint.Action;
import com.dbw.jdbc.internal.sql.UnwatchedWrite;
import com.dbw.jdbc.internal.vendor.Vendor;
import com.dbw.spi.StatementFeed;
import java.lang.reflect.Method;
import java.sql.Array;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** A connection that reports how its transactions end. One that only reads needs no tracker. */
final class WatchedConnection extends JdbcProxy<Connection> {
  final ProxyFactory factory;

  /** The connection as the application holds it. */
  final Connection self = as(Connection.class);

  private final Map<Savepoint, Object> savepoints = new WeakHashMap<>();
  private volatile @Nullable ConnectionTracker tracker;

  /** The database's URL if a write to one name can reach another's rows there, else empty. */
  private @Nullable String indirectUrl;

  WatchedConnection(Connection target, ProxyFactory factory) {
    super(target);
    this.factory = factory;
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    DriverCall call = () -> call(target, method, arguments);
    return switch (method.getName()) {
      case "createStatement", "prepareStatement", "prepareCall" ->
          statement(method, arguments).as(method.getReturnType());
      case "commit" -> controlTransaction(Plain.COMMIT, call);
      case "setAutoCommit" ->
          tracker != null && (Boolean) arguments[0] && !target.getAutoCommit()
              ? controlTransaction(Plain.COMMIT, call)
              : call.run();
      case "rollback" ->
          arguments.length == 0
              ? rollBack(call)
              : run(savepoint(Action.ROLL_BACK, arguments[0]), call);
      case "close" -> close(call);
      case "setSavepoint" ->
          setSavepoint(
              arguments.length == 0 || arguments[0] == null ? new Object() : arguments[0], call);
      case "releaseSavepoint" -> run(savepoint(Action.RELEASE, arguments[0]), call);
      case "setSchema", "setCatalog", "setTransactionIsolation", "setClientInfo" ->
          controlTransaction(Plain.OTHER, call);
      case "createArrayOf" -> watched(call.run());
      case "getMetaData" -> metaData((DatabaseMetaData) Objects.requireNonNull(call.run()));
      case "isWrapperFor" ->
          arguments[0] == StatementFeed.class || Objects.equals(call.run(), true);
      default -> call.run();
    };
  }

  private JdbcProxy<Statement> statement(Method method, Object[] arguments) throws SQLException {
    Statement statement = (Statement) Objects.requireNonNull(call(target, method, arguments));
    boolean passes =
        (arguments.length == 1 || arguments.length == 2)
            && arguments[0] instanceof String sql
            && !factory.timer().hasListeners()
            && simplified(factory.context().commands().ofPrepared(sql)) == Plain.PASS;
    return passes
        ? new PassThroughStatement(statement, this, (String) arguments[0])
        : new WatchedStatement(statement, this, method.getName(), arguments);
  }

  /** Watches a statement that the driver has made for a result of its own. */
  Statement adopt(Statement statement) throws SQLException {
    return new WatchedStatement(statement, this, "createStatement", new Object[0])
        .as(Statement.class);
  }

  @Override
  StatementFeed feed() {
    return factory.broadcast();
  }

  @Override
  void unwrapped() throws SQLException {
    if (!target.isClosed() && factory.context().watchedTables().watchesAny()) {
      tracker().unwrapped();
    }
  }

  /** Returns a value of the driver's. An array's results then lead back to this connection. */
  @Nullable Object watched(@Nullable Object value) {
    if (value instanceof Array array) {
      ArrayConnectionProxy.install(array, this);
    }
    return value;
  }

  /** Drops from a command what cannot lead to a watched table, such as its unlisted names. */
  Command simplified(Command command) throws SQLException {
    if (!factory.context().watchedTables().watchesAny()) {
      return Plain.PASS;
    }
    return command instanceof UnwatchedWrite write && (target.isClosed() || indirectUrl().isEmpty())
        ? write.otherwise()
        : command;
  }

  /** Tells whether none of a write's names led to a watched table when last looked up. */
  boolean wasUnrelated(UnwatchedWrite write) throws SQLException {
    String url = indirectUrl();
    return write.names().stream()
        .allMatch(name -> factory.context().unlistedNames().wasUnrelated(url, name));
  }

  /** Tells whether a write that is about to run may reach a watched table. */
  boolean mayReachWatched(UnwatchedWrite write) throws SQLException {
    // A pool hands out a new connection for each transaction, and a tracker is costly to make.
    boolean isKnown =
        tracker == null
            && factory.context().unlistedNames().areUnrelated(indirectUrl(), write.names());
    return !isKnown && tracker().mayReachWatched(write);
  }

  private String indirectUrl() throws SQLException {
    if (indirectUrl == null) {
      DatabaseMetaData about = target.getMetaData();
      indirectUrl =
          factory.context().watchedTables().watchesAny() && Vendor.hasIndirectWrites(about)
              ? String.valueOf(about.getURL())
              : "";
    }
    return indirectUrl;
  }

  ConnectionTracker tracker() throws SQLException {
    ConnectionTracker known = tracker;
    if (known == null) {
      known = ConnectionTracker.of(target, factory.context());
      tracker = known;
    }
    return known;
  }

  /** Runs a call that does what a command says, unless that is a write to capture. */
  @Nullable Object run(Command command, DriverCall call) throws SQLException {
    return command == Plain.PASS || target.isClosed() ? call.run() : tracker().run(command, call);
  }

  void failed() {
    ConnectionTracker known = tracker;
    if (known != null) {
      known.failed();
    }
  }

  void cancel() throws SQLException {
    ConnectionTracker known = tracker;
    if (known != null) {
      known.cancel();
    }
  }

  private @Nullable Object controlTransaction(Plain command, DriverCall call) throws SQLException {
    return tracker == null ? call.run() : run(command, call);
  }

  private @Nullable Object close(DriverCall call) throws SQLException {
    ConnectionTracker known = tracker;
    try {
      return call.run();
    } finally {
      if (known != null) {
        known.closed();
      }
    }
  }

  /** In auto-commit a driver may refuse, and a transaction that SQL began goes on. */
  private @Nullable Object rollBack(DriverCall call) throws SQLException {
    call.run();
    return controlTransaction(Plain.ROLLBACK, () -> null);
  }

  private @Nullable Object setSavepoint(Object id, DriverCall call) throws SQLException {
    Object savepoint = run(new Command.Savepoint(Action.SET, id), call);
    savepoints.put((Savepoint) savepoint, id);
    return savepoint;
  }

  private Command savepoint(Action action, Object savepoint) {
    return new Command.Savepoint(
        action, savepoints.getOrDefault((Savepoint) savepoint, new Object()));
  }

  private DatabaseMetaData metaData(DatabaseMetaData metaData) {
    return new ConnectionChildProxy<DatabaseMetaData>(metaData, this) {
      @Override
      @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
        return method.getName().equals("getConnection")
            ? connection.self
            : watched(call(target, method, arguments), null);
      }
    }.as(DatabaseMetaData.class);
  }
}

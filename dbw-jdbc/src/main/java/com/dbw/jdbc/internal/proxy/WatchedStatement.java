package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.DriverCall;
import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.UnwatchedWrite;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.DriverBatch;
import com.dbw.jdbc.internal.vendor.GeneratedKeysRequest;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.lang.reflect.Method;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A plain, prepared or callable statement, whose writes go through the connection's tracker. */
final class WatchedStatement extends ConnectionChildProxy<Statement> {
  private static final Command UPDATABLE =
      new Command.Opaque("its result set can be updated", false);
  private static final Command CALL = new Command.Opaque("it was prepared as a call", false);

  private static final Command NEWLY_WATCHED =
      new Command.Opaque(
          "its table has come to lead to a watched one since it was prepared", false);

  private final StatementTimer timer;
  private final Object[] creation;
  private final boolean isCall;
  private final boolean isUpdatable;

  /** Null for a plain statement. */
  private final @Nullable Command prepared;

  /** The prepared write whose parameters are mirrored, since it may have to be captured. */
  private @Nullable Write mirrored;

  private final List<String> texts = new ArrayList<>();
  private final ParameterMirror mirror;
  private final StatementResults results;
  private boolean hasBegunMirroring;
  private volatile @Nullable StatementWriteCall running;

  WatchedStatement(
      Statement target, WatchedConnection connection, String creator, Object[] creation)
      throws SQLException {
    super(target, connection);
    this.timer = connection.factory.timer();
    this.creation = creation;
    this.isCall = creator.equals("prepareCall");
    boolean isPlain = creator.equals("createStatement");
    int concurrency = isPlain ? 1 : 2;
    this.isUpdatable =
        creation.length > concurrency && creation[concurrency].equals(ResultSet.CONCUR_UPDATABLE);
    this.prepared = isPlain ? null : command((String) creation[0]);
    Command expected =
        prepared instanceof UnwatchedWrite write && !connection.wasUnrelated(write)
            ? commandForAnyTable((String) creation[0])
            : prepared;
    this.mirrored = expected instanceof Write write ? write : null;
    this.mirror = new ParameterMirror(connection.target, target);
    this.results = new StatementResults(target);
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    switch (method.getName()) {
      case "execute",
          "executeQuery",
          "executeUpdate",
          "executeLargeUpdate",
          "executeBatch",
          "executeLargeBatch" -> {
        return watched(execute((Statement) self, method, arguments), (Statement) self);
      }
      case "getResultSet",
          "getGeneratedKeys",
          "getUpdateCount",
          "getLargeUpdateCount",
          "getMoreResults",
          "getWarnings",
          "clearWarnings" -> {
        return watched(results.get(method, arguments), (Statement) self);
      }
      case "getConnection" -> {
        call(target, method, arguments);
        return connection.self;
      }
      case "addBatch", "clearBatch", "clearParameters" -> {
        call(target, method, arguments);
        recordCall(method, arguments);
        return null;
      }
      case "cancel" -> cancel();
      case "close" -> {
        results.reset();
        mirror.close();
      }
      default -> {
        if (keepsParameters() && arguments.length >= 2 && method.getName().startsWith("set")) {
          set(method, arguments);
          return null;
        }
      }
    }
    Object answer = call(target, method, arguments);
    return isCall ? watched(answer, null) : answer;
  }

  private boolean keepsParameters() {
    return mirrored != null || (prepared != null && timer.hasListeners());
  }

  private Command command(@Nullable String sql) throws SQLException {
    return forThisStatement(connection.simplified(connection.factory.context().commands().of(sql)));
  }

  private Command commandForAnyTable(String sql) {
    return forThisStatement(connection.factory.context().anyTableCommands().of(sql));
  }

  /** Decides, just before a write to unlisted names runs, whether it is captured after all. */
  private Command resolved(Command command, Object sql) throws SQLException {
    if (!(command instanceof UnwatchedWrite write)) {
      return command;
    } else if (target.isClosed() || connection.target.isClosed()) {
      return Command.Plain.PASS;
    } else if (!connection.mayReachWatched(write)) {
      mirrored = null;
      mirror.close();
      return command;
    }
    Command watched = mirrored != null ? mirrored : commandForAnyTable((String) sql);
    return watched instanceof Write && prepared != null && mirrored == null
        ? NEWLY_WATCHED
        : watched;
  }

  private Command forThisStatement(Command command) {
    if (isCall && command instanceof Write) {
      return CALL;
    }
    return isUpdatable && command == Command.Plain.PASS ? UPDATABLE : command;
  }

  private void set(Method setter, Object[] arguments) throws SQLException {
    beginMirroring();
    Parameter parameter = new Parameter(setter, arguments, mirrored != null);
    parameter.setOn((PreparedStatement) target, arguments[0]);
    mirror.parameters.put(arguments[0], parameter);
    mirror.repeat(rewritten -> parameter.repeatOn(rewritten, arguments[0]));
  }

  private void beginMirroring() {
    Write write = mirrored;
    if (!hasBegunMirroring && write != null) {
      hasBegunMirroring = true;
      try {
        Optional<Vendor> vendor = connection.tracker().vendor();
        if (vendor.isPresent()) {
          mirror.prepareRewritten(vendor.get(), write, GeneratedKeysRequest.of(creation));
        }
      } catch (SQLException | RuntimeException e) {
        // It is tried again when the statement runs, and a failure is reported then.
      }
    }
  }

  private void recordCall(Method method, Object[] arguments) {
    if (method.getName().equals("clearParameters")) {
      mirror.parameters.clear();
    } else if (method.getName().equals("clearBatch")) {
      mirror.batch.clear();
      texts.clear();
    } else if (prepared == null) {
      texts.add((String) arguments[0]);
    } else if (keepsParameters()) {
      beginMirroring();
      mirror.batch.add(mirror.parameters.copy());
    }
    mirror.repeat(rewritten -> call(rewritten, method, arguments));
  }

  private void cancel() throws SQLException {
    StatementWriteCall writeCall = running;
    if (writeCall != null) {
      writeCall.cancel();
      connection.cancel();
      results.cancel();
    }
  }

  private String text(boolean isBatch, Object[] arguments) {
    return String.valueOf(
        prepared != null ? creation[0] : isBatch ? String.join(";\n", texts) : arguments[0]);
  }

  private @Nullable Object execute(Statement self, Method method, Object[] arguments)
      throws SQLException {
    boolean isBatch = method.getName().endsWith("Batch");
    results.reset();
    try {
      StatementBroadcast broadcast = connection.factory.broadcast();
      if (broadcast.hasListeners()) {
        broadcast.tell(text(isBatch, arguments));
      }
      if (!timer.hasListeners()) {
        return route(self, method, arguments);
      }
      List<Parameters> entries =
          prepared == null ? List.of() : isBatch ? mirror.batch : List.of(mirror.parameters);
      return timer.time(text(isBatch, arguments), entries, () -> route(self, method, arguments));
    } catch (SQLException e) {
      connection.failed();
      throw e;
    } finally {
      if (isBatch) {
        mirror.batch.clear();
        texts.clear();
        mirror.repeat(Statement::clearBatch);
      }
    }
  }

  private @Nullable Object route(Statement self, Method method, Object[] arguments)
      throws SQLException {
    if (prepared == null && arguments.length == 0) {
      List<Command> commands = new ArrayList<>();
      for (String text : texts) {
        commands.add(resolved(command(text), text));
      }
      return new PlainStatementBatch(connection, target, results, commands, texts)
          .run(self, method, (update, text) -> route(self, update, new Object[] {text}));
    }
    Command command =
        prepared != null
            ? resolved(prepared, creation[0])
            : resolved(command((String) arguments[0]), arguments[0]);
    if ((command instanceof UnwatchedWrite write ? write.otherwise() : command)
        == Command.Plain.PASS) {
      return call(target, method, arguments);
    }
    DriverCall untouched = () -> call(target, method, arguments);
    boolean isRefused =
        target.isClosed()
            || connection.target.isClosed()
            || (prepared != null && arguments.length > 0);
    boolean isBatch = method.getName().endsWith("Batch");
    if (isRefused || (isBatch && keepsParameters() && mirror.batch.isEmpty())) {
      return untouched.run();
    } else if (!(command instanceof Write write)) {
      return connection.run(command, untouched);
    } else {
      GeneratedKeysRequest keys = GeneratedKeysRequest.of(prepared == null ? arguments : creation);
      DriverCall capture = () -> capture(write, keys, method, arguments);
      // The keys of several parts could not be handed back as one result of the driver's.
      return isBatch && !keys.areWanted() ? captureBatch(method, capture) : capture.run();
    }
  }

  private @Nullable Object captureBatch(Method method, DriverCall capture) throws SQLException {
    Vendor vendor = connection.tracker().vendor().orElse(null);
    DriverBatch own =
        vendor != null && AutoCommitBatch.hasParts(vendor, mirror.batch.size())
            ? vendor.batchOf(target).orElse(null)
            : null;
    if (vendor == null || own == null) {
      return capture.run();
    }
    DriverCall part =
        () -> {
          results.forgetRewritten();
          try {
            return capture.run();
          } finally {
            results.keepWarnings();
          }
        };
    return AutoCommitBatch.asResultOf(method, mirror.runInParts(vendor, own, part));
  }

  private @Nullable Object capture(
      Write write, GeneratedKeysRequest keys, Method method, Object[] arguments)
      throws SQLException {
    StatementWriteCall writeCall =
        new StatementWriteCall(write, keys, method, arguments, mirror, results);
    running = writeCall;
    try {
      return results.withoutAddedColumns(method, connection.tracker().capture(write, writeCall));
    } finally {
      running = null;
    }
  }
}

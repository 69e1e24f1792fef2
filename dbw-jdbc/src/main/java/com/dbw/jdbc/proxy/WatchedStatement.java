package com.dbw.jdbc.proxy;

import com.dbw.jdbc.follow.Attempt;
import com.dbw.jdbc.follow.Call;
import com.dbw.jdbc.sql.Command;
import com.dbw.jdbc.sql.Unsure;
import com.dbw.jdbc.sql.Write;
import com.dbw.jdbc.vendor.Errands;
import com.dbw.jdbc.vendor.Keys;
import com.dbw.jdbc.vendor.Rewrite;
import com.dbw.jdbc.vendor.Vendor;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A plain, prepared or callable statement, whose writes go through the connection's tracker. */
final class WatchedStatement extends Forwarder<Statement> {
  private static final Command UPDATABLE =
      new Command.Opaque("its result set can be updated", false);
  private static final Command CALL = new Command.Opaque("it was prepared as a call", false);

  private final WatchedConnection connection;
  private final Connection owner;
  private final Executions executions;
  private final Object[] creation;
  private final boolean isCall;
  private final boolean isUpdatable;

  /** Null for a plain statement. */
  private final @Nullable Command prepared;

  private final boolean keepsParameters;
  private final Parameters parameters = new Parameters();
  private final List<Parameters> batch = new ArrayList<>();
  private final List<String> texts = new ArrayList<>();
  private final Doubling doubling;
  private boolean hasBegunDoubling;

  /** The twin, if the last execution was its. */
  private volatile @Nullable Twin answering;

  private volatile @Nullable WriteAttempt running;

  WatchedStatement(
      Statement target,
      WatchedConnection connection,
      Connection owner,
      Method creator,
      Object[] creation) {
    super(target);
    this.connection = connection;
    this.owner = owner;
    this.executions = connection.proxies.executions();
    this.creation = creation;
    this.isCall = creator.getName().equals("prepareCall");
    boolean isPlain = creator.getName().equals("createStatement");
    int concurrency = isPlain ? 1 : 2;
    this.isUpdatable =
        creation.length > concurrency && creation[concurrency].equals(ResultSet.CONCUR_UPDATABLE);
    this.prepared = isPlain ? null : command((String) creation[0]);
    this.keepsParameters = !isPlain && (prepared instanceof Write || executions.areHeard());
    this.doubling = new Doubling(connection.target, target);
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
        return execute((Statement) self, method, arguments);
      }
      case "getResultSet",
          "getGeneratedKeys",
          "getUpdateCount",
          "getLargeUpdateCount",
          "getMoreResults",
          "getWarnings",
          "clearWarnings" -> {
        Twin twin = answering;
        return twin == null
            ? call(target, method, arguments)
            : twin.narrow(method, call(twin.statement, method, arguments));
      }
      case "getConnection" -> {
        call(target, method, arguments);
        return owner;
      }
      case "addBatch", "clearBatch", "clearParameters" -> {
        call(target, method, arguments);
        gather((Statement) self, method, arguments);
        return null;
      }
      case "cancel" -> cancel();
      case "close" -> {
        answering = null;
        doubling.close();
      }
      default -> {
        if (keepsParameters && arguments.length >= 2 && method.getName().startsWith("set")) {
          set((Statement) self, method, arguments);
          return null;
        }
      }
    }
    return call(target, method, arguments);
  }

  private Command command(@Nullable String sql) {
    Command command = connection.proxies.hub().commands().of(sql);
    if (isCall && command instanceof Write) {
      return CALL;
    }
    return isUpdatable && command == Command.Plain.PASS ? UPDATABLE : command;
  }

  private void set(Statement self, Method setter, Object[] arguments) throws SQLException {
    beginDoubling(self);
    Parameter parameter = new Parameter(setter, arguments, prepared instanceof Write);
    parameter.setOn((PreparedStatement) target, arguments[0]);
    parameters.put(arguments[0], parameter);
    doubling.echo(twin -> parameter.repeatOn(twin, arguments[0]));
  }

  private void beginDoubling(Statement self) {
    if (!hasBegunDoubling && prepared instanceof Write write) {
      hasBegunDoubling = true;
      try {
        Optional<Vendor> vendor = connection.tracker().vendor();
        if (vendor.isPresent()) {
          doubling.ready(vendor.get(), write, Keys.of(creation), self, batch, parameters);
        }
      } catch (SQLException | RuntimeException e) {
        // It is tried again when the statement runs, and a failure is reported then.
      }
    }
  }

  private void gather(Statement self, Method method, Object[] arguments) {
    if (method.getName().equals("clearParameters")) {
      parameters.clear();
    } else if (method.getName().equals("clearBatch")) {
      batch.clear();
      texts.clear();
    } else if (prepared == null) {
      texts.add((String) arguments[0]);
    } else if (keepsParameters) {
      beginDoubling(self);
      batch.add(parameters.copy());
    }
    doubling.echo(twin -> call(twin, method, arguments));
  }

  private void cancel() throws SQLException {
    WriteAttempt attempt = running;
    if (attempt != null) {
      attempt.isCancelled = true;
      connection.cancel();
      Twin twin = answering;
      if (twin != null) {
        twin.statement.cancel();
      }
    }
  }

  private @Nullable Object execute(Statement self, Method method, Object[] arguments)
      throws SQLException {
    boolean isBatch = method.getName().endsWith("Batch");
    if (answering != null) {
      answering = null;
    }
    try {
      if (!executions.areHeard()) {
        return dispatch(self, method, arguments);
      }
      Object text =
          prepared != null ? creation[0] : isBatch ? String.join(";\n", texts) : arguments[0];
      List<Parameters> entries =
          prepared == null ? List.of() : isBatch ? batch : List.of(parameters);
      return executions.time(
          String.valueOf(text), entries, () -> dispatch(self, method, arguments));
    } catch (SQLException e) {
      connection.failed();
      throw e;
    } finally {
      if (isBatch) {
        batch.clear();
        texts.clear();
        doubling.echo(Statement::clearBatch);
      }
    }
  }

  private @Nullable Object dispatch(Statement self, Method method, Object[] arguments)
      throws SQLException {
    if (prepared == null && arguments.length == 0) {
      return new TextBatch(connection, target, texts.stream().map(this::command).toList(), texts)
          .run(self, method, (update, text) -> dispatch(self, update, new Object[] {text}));
    }
    Command command = prepared != null ? prepared : command((String) arguments[0]);
    if (command == Command.Plain.PASS) {
      return call(target, method, arguments);
    }
    Call untouched = () -> call(target, method, arguments);
    boolean isRefused =
        target.isClosed()
            || connection.target.isClosed()
            || (prepared != null && arguments.length > 0);
    boolean isBatch = method.getName().endsWith("Batch");
    if (isRefused || (isBatch && keepsParameters && batch.isEmpty())) {
      return untouched.run();
    } else if (!(command instanceof Write write)) {
      return connection.run(command, untouched);
    } else {
      WriteAttempt attempt =
          new WriteAttempt(
              write, self, method, Keys.of(prepared == null ? arguments : creation), untouched);
      running = attempt;
      try {
        Object result = connection.tracker().follow(write, attempt);
        Twin twin = answering;
        return twin == null ? result : twin.narrow(method, result);
      } finally {
        running = null;
      }
    }
  }

  private final class WriteAttempt implements Attempt {
    private final Write write;
    private final Statement self;
    private final Method method;
    private final Keys keys;
    private final Call untouched;
    private @Nullable Twin twin;
    private volatile boolean isCancelled;

    WriteAttempt(Write write, Statement self, Method method, Keys keys, Call untouched) {
      this.write = write;
      this.self = self;
      this.method = method;
      this.keys = keys;
      this.untouched = untouched;
    }

    @Override
    public @Nullable Object runUntouched() throws SQLException {
      return untouched.run();
    }

    @Override
    public Rewrite rewrite(Vendor vendor) throws SQLException {
      boolean givesRows = write.returns() && !keys.areWanted();
      String name = method.getName();
      Unsure.unless(
          name.equals("execute") || name.equals("executeQuery") == givesRows,
          "its result does not suit " + name);
      Unsure.unless(
          target.getMaxRows() == 0 && target.getMaxFieldSize() == 0,
          "its result's size is limited");
      twin = doubling.ready(vendor, write, keys, self, batch, parameters);
      return twin.rewrite;
    }

    @Override
    public @Nullable Object runRewritten() throws SQLException {
      answering = twin;
      if (isBatch()) {
        target.clearBatch();
      }
      return Objects.requireNonNull(twin).run(method, timeoutSeconds());
    }

    @Override
    public ResultSet result() throws SQLException {
      return Objects.requireNonNull(twin).rows();
    }

    @Override
    public List<Long> counts(@Nullable Object returned) throws SQLException {
      if (returned instanceof int[] counts) {
        return Arrays.stream(counts).asLongStream().boxed().toList();
      } else if (returned instanceof long[] counts) {
        return Arrays.stream(counts).boxed().toList();
      }
      long count =
          returned instanceof Number number
              ? number.longValue()
              : Objects.requireNonNull(twin).statement.getUpdateCount();
      return count < 0 ? List.of() : List.of(count);
    }

    @Override
    public boolean isBatch() {
      return method.getName().endsWith("Batch");
    }

    @Override
    public int entries() {
      return isBatch() ? batch.size() : 1;
    }

    @Override
    public Errands.Binder binder(int entry, @Nullable List<Integer> numbers) {
      Parameters values = isBatch() ? batch.get(entry) : parameters;
      return numbers == null ? values::repeatOn : query -> values.repeatOn(query, numbers);
    }

    @Override
    public int timeoutSeconds() throws SQLException {
      return target.getQueryTimeout();
    }

    @Override
    public boolean isCancelled() {
      return isCancelled;
    }
  }
}

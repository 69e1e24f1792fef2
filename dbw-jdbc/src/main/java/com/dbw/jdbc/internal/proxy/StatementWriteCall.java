package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.WriteCall;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.GeneratedKeysRequest;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.RewrittenSql;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call that executes a write, on the application's statement or on the rewritten one. */
final class StatementWriteCall implements WriteCall {
  private final Write write;
  private final GeneratedKeysRequest keys;
  private final Statement target;
  private final Method method;
  private final Object[] arguments;
  private final ParameterMirror mirror;
  private final StatementResults results;
  private @Nullable RewrittenStatement rewritten;
  private boolean hasShortTimeout;
  private volatile boolean isCancelled;

  StatementWriteCall(
      Write write,
      GeneratedKeysRequest keys,
      Method method,
      Object[] arguments,
      ParameterMirror mirror,
      StatementResults results) {
    this.write = write;
    this.keys = keys;
    this.target = mirror.original;
    this.method = method;
    this.arguments = arguments;
    this.mirror = mirror;
    this.results = results;
  }

  @Override
  public @Nullable Object runUntouched() throws SQLException {
    int timeout = hasShortTimeout ? target.getQueryTimeout() : 0;
    if (timeout <= 1) {
      return JdbcProxy.call(target, method, arguments);
    }
    target.setQueryTimeout(1);
    try {
      return JdbcProxy.call(target, method, arguments);
    } finally {
      if (!target.isClosed() && !target.getConnection().isClosed()) {
        target.setQueryTimeout(timeout);
      }
    }
  }

  @Override
  public RewrittenSql rewrite(Vendor vendor) throws SQLException {
    boolean givesRows = write.returns() && !keys.areWanted();
    String name = method.getName();
    CannotCaptureException.unless(
        name.equals("execute") || name.equals("executeQuery") == givesRows,
        "its result does not suit " + name);
    CannotCaptureException.unless(
        target.getMaxRows() == 0 && target.getMaxFieldSize() == 0, "its result's size is limited");
    rewritten = mirror.prepareRewritten(vendor, write, keys);
    return rewritten.rewrite;
  }

  @Override
  public @Nullable Object runRewritten(Vendor vendor) throws SQLException {
    RewrittenStatement running = Objects.requireNonNull(rewritten);
    results.use(running);
    if (!isBatch()) {
      return running.run(method, timeoutSeconds());
    }
    target.clearBatch();
    return vendor.runBatch(
        running.statement,
        () -> {
          try {
            return Objects.requireNonNull(running.run(method, timeoutSeconds()));
          } finally {
            results.keepWarnings();
          }
        });
  }

  @Override
  public ResultSet result() throws SQLException {
    return Objects.requireNonNull(rewritten).rows();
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
            : Objects.requireNonNull(rewritten).statement.getUpdateCount();
    return count < 0 ? List.of() : List.of(count);
  }

  @Override
  public boolean isBatch() {
    return method.getName().endsWith("Batch");
  }

  @Override
  public int entries() {
    return isBatch() ? mirror.batch.size() : 1;
  }

  @Override
  public InternalStatements.Binder binder(int entry, @Nullable List<Integer> numbers) {
    Parameters values = isBatch() ? mirror.batch.get(entry) : mirror.parameters;
    return numbers == null ? values::repeatOn : query -> values.repeatOn(query, numbers);
  }

  @Override
  public int timeoutSeconds() throws SQLException {
    return target.getQueryTimeout();
  }

  @Override
  public void shortenTimeout() {
    hasShortTimeout = true;
  }

  @Override
  public void warn(SQLWarning warnings) {
    results.warnLast(warnings);
  }

  void cancel() {
    isCancelled = true;
  }

  @Override
  public boolean isCancelled() {
    return isCancelled;
  }
}

package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.ConnectionTracker;
import com.dbw.jdbc.internal.capture.DriverCall;
import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.UnwatchedWrite;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A batch of SQL texts. JDBC returns no rows from one, so if it has a write to capture, its entries
 * run one by one.
 */
record PlainStatementBatch(
    WatchedConnection connection,
    Statement statement,
    StatementResults results,
    List<Command> commands,
    List<String> texts) {
  private static final Method UPDATE = update();

  /** Executes one text as the application's own call would. */
  interface Entry {
    @Nullable Object run(Method update, String text) throws SQLException;
  }

  private static Method update() {
    try {
      return Statement.class.getMethod("executeLargeUpdate", String.class);
    } catch (NoSuchMethodException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Nullable Object run(Statement self, Method method, Entry entry) throws SQLException {
    Command whole = asOne();
    Optional<Vendor> vendor =
        whole instanceof Write && !statement.isClosed()
            ? connection.tracker().vendor()
            : Optional.empty();
    boolean controlsTransaction =
        commands.stream().anyMatch(PlainStatementBatch::controlsTransaction);
    if (vendor.isEmpty() || (vendor.get().isAborted() && !controlsTransaction)) {
      Object counts = connection.run(whole, () -> JdbcProxy.call(statement, method));
      for (Command command : commands) {
        if (command instanceof UnwatchedWrite) {
          connection.run(command, () -> null);
        }
      }
      return counts;
    }
    statement.clearBatch();
    long[] counts;
    if (vendor.get().continuesBatches()) {
      counts = runEach(vendor.get(), entry, new long[texts.size()]);
    } else {
      counts =
          !controlsTransaction && AutoCommitBatch.hasParts(vendor.get(), texts.size())
              ? AutoCommitBatch.run(
                  vendor.get(),
                  texts.size(),
                  (from, to) ->
                      new PlainStatementBatch(
                              connection,
                              statement,
                              results,
                              commands.subList(from, to),
                              texts.subList(from, to))
                          .runAsOne(vendor.get(), entry, false))
              : runAsOne(vendor.get(), entry, controlsTransaction);
      // The driver's own batch would leave no update count behind.
      self.getMoreResults();
    }
    return AutoCommitBatch.asResultOf(method, counts);
  }

  /** Runs the entries so that they stand or fall together, unless some end the transaction. */
  private long[] runAsOne(Vendor vendor, Entry entry, boolean controlsTransaction)
      throws SQLException {
    long[] counts = new long[texts.size()];
    ConnectionTracker tracker = connection.tracker();
    try {
      DriverCall entries = () -> runEach(vendor, entry, counts);
      tracker.inOneTransaction(
          controlsTransaction ? entries : () -> tracker.atomically(entries), results::warnLast);
      return counts;
    } catch (BatchUpdateException e) {
      throw e;
    } catch (SQLException e) {
      throw failure(vendor, counts.length, List.of(e), counts);
    }
  }

  /** Returns a write if there is one, else what the entries amount to. */
  private Command asOne() {
    Command whole = Command.Plain.PASS;
    boolean controlsTransaction =
        commands.stream().anyMatch(PlainStatementBatch::controlsTransaction);
    for (Command each : commands) {
      Command command =
          each instanceof UnwatchedWrite unwatchedWrite ? unwatchedWrite.otherwise() : each;
      if (command instanceof Write) {
        return command;
      } else if (command == Command.Plain.OTHER || command == Command.Plain.DDL) {
        whole = whole == Command.Plain.PASS || whole == Command.Plain.OTHER ? command : whole;
      } else if (command != Command.Plain.PASS) {
        whole =
            new Command.Opaque(
                "it is a batch with a call, or one that steers the transaction",
                controlsTransaction);
      }
    }
    return whole;
  }

  private static boolean controlsTransaction(Command command) {
    return command == Command.Plain.COMMIT
        || command == Command.Plain.ROLLBACK
        || command instanceof Command.Savepoint
        || (command instanceof Command.Opaque opaque && opaque.controlsTransaction());
  }

  private long[] runEach(Vendor vendor, Entry entry, long[] counts) throws SQLException {
    List<SQLException> failures = new ArrayList<>();
    int last = 0;
    for (int i = 0; i < counts.length && (failures.isEmpty() || vendor.continuesBatches()); i++) {
      results.forgetRewritten();
      try {
        counts[i] = (Long) Objects.requireNonNull(entry.run(UPDATE, texts.get(i)));
      } catch (SQLException e) {
        connection.failed();
        counts[i] = Statement.EXECUTE_FAILED;
        failures.add(e);
        last = i;
      }
      results.keepWarnings();
    }
    if (!failures.isEmpty()) {
      throw failure(vendor, last, failures, counts);
    }
    return counts;
  }

  private BatchUpdateException failure(
      Vendor vendor, int entry, List<SQLException> causes, long[] counts) {
    return vendor.batchFailure(
        entry, entry < texts.size() ? texts.get(entry) : Vendor.AT_COMMIT, causes, counts);
  }
}

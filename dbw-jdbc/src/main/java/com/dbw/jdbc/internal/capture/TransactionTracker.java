package com.dbw.jdbc.internal.capture;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.UnwatchedWrite;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.TargetTable;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Tracks the transactions and savepoints of a connection, and captures the writes in them. */
final class TransactionTracker implements ConnectionTracker {
  private final CaptureContext context;
  private final InternalStatements statements;
  private final Vendor vendor;
  private final GapNotices gaps;
  private final TransactionBuffer buffer;
  private final IndirectWriteDetector indirectWrites;
  private boolean isUnwrapped;

  /** The tables that this transaction has locked, which no other can alter until it ends. */
  private final Map<List<Object>, TargetTable> targetTables = new HashMap<>();

  TransactionTracker(CaptureContext context, InternalStatements statements, Vendor vendor)
      throws SQLException {
    this.context = context;
    this.statements = statements;
    this.vendor = vendor;
    this.gaps = new GapNotices(vendor.database());
    this.buffer = new TransactionBuffer(vendor, context.dispatcher(), gaps);
    this.indirectWrites =
        new IndirectWriteDetector(
            context, vendor, gaps, String.valueOf(statements.connection().getMetaData().getURL()));
  }

  @Override
  public @Nullable Object run(Command command, DriverCall call) throws SQLException {
    if (command instanceof UnwatchedWrite unwatchedWrite) {
      return unwatchedWrite(unwatchedWrite, call);
    }
    targetTables.clear();
    if (command != Command.Plain.ROLLBACK) {
      checkAfterUnwrap();
    }
    if (command == Command.Plain.COMMIT) {
      try {
        return buffer.commit(call);
      } finally {
        indirectWrites.afterTransaction();
      }
    } else if (command == Command.Plain.ROLLBACK) {
      indirectWrites.afterTransaction();
      buffer.discard();
      return call.run();
    } else if (command instanceof Command.Savepoint savepoint) {
      return savepoint(savepoint, call);
    } else if (command instanceof Command.Opaque opaque) {
      return opaque(opaque, call);
    }
    Object result =
        vendor.hasTransactionalDdl() || buffer.size() == 0 ? call.run() : buffer.mayCommit(call);
    if (command == Command.Plain.DDL) {
      indirectWrites.afterDdl();
    }
    return result;
  }

  /** In a failed transaction the catalog cannot be asked, and the write will fail anyway. */
  @Override
  public boolean mayReachWatched(UnwatchedWrite write) throws SQLException {
    for (TableName name : write.names()) {
      if (vendor.isAborted() || indirectWrites.check(name).isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** After {@code unwrap}, the application may have ended the transaction without the proxy. */
  private void checkAfterUnwrap() throws SQLException {
    if (isUnwrapped) {
      targetTables.clear();
      buffer.discardIfReplaced();
    }
  }

  /** Checks the names again afterwards, since the same text or batch may have created them. */
  private @Nullable Object unwatchedWrite(UnwatchedWrite write, DriverCall call)
      throws SQLException {
    Object result =
        write.otherwise() == Command.Plain.PASS ? call.run() : run(write.otherwise(), call);
    for (TableName name : write.names()) {
      Optional<Notice> indirectWrite = indirectWrites.check(name);
      if (indirectWrite.isPresent()) {
        addNotice(indirectWrite.get());
        return result;
      }
    }

    return result;
  }

  /** Inside a transaction a notice waits for the commit, since a rollback makes it moot. */
  private void addNotice(Notice notice) throws SQLException {
    if (statements.connection().isClosed() || vendor.commitsEachStatement()) {
      context.dispatcher().announce(notice);
    } else {
      buffer.add(notice);
    }
  }

  private @Nullable Object savepoint(Command.Savepoint savepoint, DriverCall call)
      throws SQLException {
    Object result = call.run();
    switch (savepoint.action()) {
      case SET -> buffer.savepoint(savepoint.id());
      case RELEASE -> buffer.release(savepoint.id());
      case ROLL_BACK -> buffer.rollBackTo(savepoint.id());
    }
    return result;
  }

  private @Nullable Object opaque(Command.Opaque opaque, DriverCall call) throws SQLException {
    // A part of a script or of a call may stand although the whole has failed.
    try {
      return call.run();
    } finally {
      if (opaque.controlsTransaction() || buffer.hasEnded()) {
        buffer.discardWithNotice("a statement that the proxy cannot follow may have ended it");
        context.dispatcher().announce(gaps.statement(opaque.reason()));
      } else {
        addNotice(gaps.statement(opaque.reason()));
      }
    }
  }

  @Override
  public @Nullable Object capture(Write write, WriteCall writeCall) throws SQLException {
    if (vendor.isAborted()) {
      return writeCall.runUntouched();
    }
    checkAfterUnwrap();
    WriteCapture capture =
        new WriteCapture(
            context, statements, vendor, buffer, indirectWrites, targetTables, write, writeCall);
    try {
      return inOneTransaction(
          writeCall.isBatch() ? () -> atomically(capture::run) : capture::run, writeCall::warn);
    } catch (SQLException e) {
      if (writeCall.isBatch() && !(e instanceof BatchUpdateException)) {
        throw vendor.batchFailure(
            writeCall.entries(), Vendor.AT_COMMIT, List.of(e), new long[writeCall.entries()]);
      }
      throw e;
    }
  }

  @Override
  public @Nullable Object inOneTransaction(DriverCall call, Consumer<SQLWarning> warnings)
      throws SQLException {
    if (!vendor.commitsEachStatement()) {
      return call.run();
    }
    buffer.discard();
    targetTables.clear();
    vendor.begin();
    Object result;
    try {
      result = call.run();
    } catch (SQLException | RuntimeException | Error e) {
      try {
        end(warnings);
      } catch (SQLException second) {
        e.addSuppressed(second);
      }
      throw e;
    }
    end(warnings);
    return result;
  }

  @Override
  public @Nullable Object atomically(DriverCall entries) throws SQLException {
    if (!vendor.rollsBackFailedBatch() || vendor.isAborted()) {
      return entries.run();
    }
    Object start = new Object();
    vendor.guard();
    buffer.savepoint(start);
    Object result;
    try {
      result = entries.run();
    } catch (SQLException e) {
      if (!vendor.isAborted() && !statements.connection().isClosed()) {
        vendor.unguard(e);
        buffer.rollBackTo(start);
        targetTables.clear();
      }
      throw e;
    } finally {
      buffer.release(start);
    }
    vendor.unguard(null);
    return result;
  }

  private void end(Consumer<SQLWarning> warnings) throws SQLException {
    run(
        Command.Plain.COMMIT,
        () -> {
          vendor.end(warnings);
          return null;
        });
  }

  @Override
  public Optional<Vendor> vendor() {
    return Optional.of(vendor);
  }

  @Override
  public void failed() {
    buffer.discardIfEnded();
  }

  @Override
  public void unwrapped() {
    if (!isUnwrapped) {
      isUnwrapped = true;
      context.dispatcher().announce(gaps.unwrapped());
    }
  }

  /** JDBC leaves open what a close does to a transaction. Both drivers roll it back. */
  @Override
  public void closed() {
    if (buffer.size() > 0 && vendor.outlivesClose()) {
      buffer.discardWithNotice(
          "it outlived the close of its connection, which the proxy cannot see beneath");
    }
    buffer.discard();
  }

  @Override
  public void cancel() throws SQLException {
    statements.cancel();
  }
}

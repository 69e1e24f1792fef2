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

/** Follows a connection's transactions, and has each write in them followed. */
final class TransactionTracker implements ConnectionTracker {
  private final CaptureContext hub;
  private final InternalStatements errands;
  private final Vendor vendor;
  private final GapNotices gaps;
  private final TransactionBuffer journal;
  private final IndirectWriteDetector detours;
  private boolean isUnwrapped;

  /** The shapes that this transaction's locks hold fast. */
  private final Map<List<Object>, TargetTable> shapes = new HashMap<>();

  TransactionTracker(CaptureContext hub, InternalStatements errands, Vendor vendor)
      throws SQLException {
    this.hub = hub;
    this.errands = errands;
    this.vendor = vendor;
    this.gaps = new GapNotices(vendor.database());
    this.journal = new TransactionBuffer(vendor, hub.dispatch(), gaps);
    this.detours =
        new IndirectWriteDetector(
            hub, vendor, gaps, String.valueOf(errands.connection().getMetaData().getURL()));
  }

  @Override
  public @Nullable Object run(Command command, DriverCall call) throws SQLException {
    if (command instanceof UnwatchedWrite elsewhere) {
      return elsewhere(elsewhere, call);
    }
    shapes.clear();
    if (command != Command.Plain.ROLLBACK) {
      catchUp();
    }
    if (command == Command.Plain.COMMIT) {
      try {
        return journal.commit(call);
      } finally {
        detours.afterTransaction();
      }
    } else if (command == Command.Plain.ROLLBACK) {
      detours.afterTransaction();
      journal.discard();
      return call.run();
    } else if (command instanceof Command.Savepoint savepoint) {
      return savepoint(savepoint, call);
    } else if (command instanceof Command.Opaque opaque) {
      return opaque(opaque, call);
    }
    Object result =
        vendor.hasTransactionalDdl() || journal.size() == 0 ? call.run() : journal.mayCommit(call);
    if (command == Command.Plain.DDL) {
      detours.afterDdl();
    }
    return result;
  }

  /** In a failed transaction the catalog cannot be asked, and the write will fail anyway. */
  @Override
  public boolean mayReachWatched(UnwatchedWrite write) throws SQLException {
    for (TableName name : write.names()) {
      if (vendor.isDoomed() || detours.check(name).isPresent()) {
        return true;
      }
    }
    return false;
  }

  /** The driver's own connection may have ended the transaction, and begun another. */
  private void catchUp() throws SQLException {
    if (isUnwrapped) {
      shapes.clear();
      journal.loseIfReplaced();
    }
  }

  /** Checks the names again afterwards, since the same text or batch may have created them. */
  private @Nullable Object elsewhere(UnwatchedWrite write, DriverCall call) throws SQLException {
    Object result =
        write.otherwise() == Command.Plain.PASS ? call.run() : run(write.otherwise(), call);
    for (TableName name : write.names()) {
      Optional<Notice> detour = detours.check(name);
      if (detour.isPresent()) {
        note(detour.get());
        return result;
      }
    }

    return result;
  }

  /** A notice shares the fate of its transaction, if there is one. */
  private void note(Notice notice) throws SQLException {
    if (errands.connection().isClosed() || vendor.commitsEachStatement()) {
      hub.dispatch().announce(notice);
    } else {
      journal.add(notice);
    }
  }

  private @Nullable Object savepoint(Command.Savepoint savepoint, DriverCall call)
      throws SQLException {
    Object result = call.run();
    switch (savepoint.action()) {
      case SET -> journal.savepoint(savepoint.id());
      case RELEASE -> journal.release(savepoint.id());
      case ROLL_BACK -> journal.rollBackTo(savepoint.id());
    }
    return result;
  }

  private @Nullable Object opaque(Command.Opaque opaque, DriverCall call) throws SQLException {
    // A part of a script or of a call may stand although the whole has failed.
    try {
      return call.run();
    } finally {
      if (opaque.steers() || journal.hasEnded()) {
        journal.lose("a statement that the proxy cannot follow may have ended it");
        hub.dispatch().announce(gaps.statement(opaque.reason()));
      } else {
        note(gaps.statement(opaque.reason()));
      }
    }
  }

  @Override
  public @Nullable Object follow(Write write, WriteCall attempt) throws SQLException {
    if (vendor.isDoomed()) {
      return attempt.runUntouched();
    }
    catchUp();
    WriteCapture following =
        new WriteCapture(hub, errands, vendor, journal, detours, shapes, write, attempt);
    try {
      return together(
          attempt.isBatch() ? () -> wholly(following::run) : following::run, attempt::warn);
    } catch (SQLException e) {
      if (attempt.isBatch() && !(e instanceof BatchUpdateException)) {
        throw vendor.batchFailure(
            attempt.entries(), Vendor.AT_COMMIT, List.of(e), new long[attempt.entries()]);
      }
      throw e;
    }
  }

  @Override
  public @Nullable Object together(DriverCall call, Consumer<SQLWarning> warnings)
      throws SQLException {
    if (!vendor.commitsEachStatement()) {
      return call.run();
    }
    journal.discard();
    shapes.clear();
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
  public @Nullable Object wholly(DriverCall entries) throws SQLException {
    if (!vendor.takesBatchesBack() || vendor.isDoomed()) {
      return entries.run();
    }
    Object start = new Object();
    vendor.guard();
    journal.savepoint(start);
    Object result;
    try {
      result = entries.run();
    } catch (SQLException e) {
      if (!vendor.isDoomed() && !errands.connection().isClosed()) {
        vendor.unguard(e);
        journal.rollBackTo(start);
        shapes.clear();
      }
      throw e;
    } finally {
      journal.release(start);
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
    journal.discardIfEnded();
  }

  @Override
  public void unwrapped() {
    if (!isUnwrapped) {
      isUnwrapped = true;
      hub.dispatch().announce(gaps.unwrapped());
    }
  }

  /** JDBC leaves open what a close does to a transaction. Both drivers roll it back. */
  @Override
  public void closed() {
    if (journal.size() > 0 && vendor.outlivesClose()) {
      journal.lose("it outlived the close of its connection, which the proxy cannot see beneath");
    }
    journal.discard();
  }

  @Override
  public void cancel() throws SQLException {
    errands.cancel();
  }
}

package com.dbw.jdbc.internal.capture;

import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.jdbc.internal.sql.AffectedRows;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.RewrittenSql;
import com.dbw.jdbc.internal.vendor.RowImage;
import com.dbw.jdbc.internal.vendor.TargetTable;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Captures one write inside a transaction. It locks and reads the rows that will change, runs the
 * write in a form that returns the new rows, and matches old with new. If one of dbw's own steps
 * fails, the write still runs exactly once, and a notice takes the place of its rows.
 */
final class WriteCapture {
  private static final int MAX_CACHED_LENGTH = 8192;

  private final CaptureContext context;
  private final Vendor vendor;
  private final TransactionBuffer buffer;
  private final IndirectWriteDetector indirectWrites;
  private final Map<List<Object>, TargetTable> targetTables;
  private final Write write;
  private final WriteCall writeCall;
  private final FailureGuard guard;
  private final OldRowReader oldRows;
  private @Nullable TargetTable targetTable;
  private @Nullable RewrittenSql rewrite;

  WriteCapture(
      CaptureContext context,
      InternalStatements statements,
      Vendor vendor,
      TransactionBuffer buffer,
      IndirectWriteDetector indirectWrites,
      Map<List<Object>, TargetTable> targetTables,
      Write write,
      WriteCall writeCall) {
    this.context = context;
    this.vendor = vendor;
    this.buffer = buffer;
    this.indirectWrites = indirectWrites;
    this.targetTables = targetTables;
    this.write = write;
    this.writeCall = writeCall;
    this.guard = new FailureGuard(statements, vendor, writeCall);
    this.oldRows =
        new OldRowReader(
            statements, vendor, guard, write, writeCall, context.rowLimit(), buffer.size());
  }

  @Nullable Object run() throws SQLException {
    Exception reason = guard.beforeWrite(this::prepare);
    if (reason != null) {
      return runUncaptured(reason);
    } else if (!isWatched()) {
      Object result = writeCall.runUntouched();
      TargetTable unwatched = Objects.requireNonNull(targetTable);
      if (unwatched.leadsToOthers()) {
        indirectWrites.check(unwatched.names().get(0)).ifPresent(buffer::add);
      }
      return result;
    } else if (write.verb() == Write.Verb.TRUNCATE) {
      return vendor.hasTransactionalDdl() ? truncate() : buffer.mayCommit(this::truncate);
    }
    Object result;
    try {
      result = writeCall.runRewritten(vendor);
    } catch (BatchUpdateException e) {
      buffer.discardIfEnded();
      if (vendor.continuesBatches()
          && Arrays.stream(e.getLargeUpdateCounts()).anyMatch(count -> count > 0)) {
        collectGuarded(() -> collectRest(e));
      }
      throw e;
    }
    collectGuarded(() -> collect(writeCall.counts(result)));
    return result;
  }

  private void prepare() throws SQLException {
    List<Object> key = List.of(write.target().sql(), write.verb(), write.affectedRows().getClass());
    targetTable = targetTables.get(key);
    if (targetTable == null) {
      guard.begin();
      targetTable = vendor.targetTable(write);
      context.dispatcher().addRelatedNames(targetTable);
    }
    if (isWatched()) {
      if (targetTable.obstacle() != null) {
        throw new CannotCaptureException(targetTable.obstacle());
      } else if (write.verb() != Write.Verb.TRUNCATE) {
        validate();
        oldRows.read(table());
      }
    }
    // Cached last: had a step above failed, the rollback to the guard's savepoint would have
    // released the lock that keeps this description valid.
    if (vendor.hasTransactionalDdl()) {
      targetTables.put(key, targetTable);
    }
  }

  private boolean isWatched() {
    return targetTable == null
        || (!targetTable.isTemporary() && context.watchedTables().watches(targetTable.names()));
  }

  /** Has the database check the rewritten statement, whose failure would end the transaction. */
  private void validate() throws SQLException {
    if (write.affectedRows() instanceof AffectedRows.Unknown unknown) {
      throw new CannotCaptureException(unknown.reason());
    }
    oldRows.take(write.affectedRows() instanceof AffectedRows.Literal ? writeCall.entries() : 0);
    rewrite = writeCall.rewrite(vendor);
    if (context.validated().find(rewrite.sql()) == null) {
      guard.begin();
      vendor.validate(rewrite, writeCall.binder(0, null));
      if (write.text().length() <= MAX_CACHED_LENGTH) {
        context.validated().put(rewrite.sql(), true);
      }
    }
  }

  /** Collects the entries that succeeded in a batch in which others failed. */
  private void collectRest(BatchUpdateException failure) throws SQLException {
    for (SQLException e = failure; e != null; e = e.getNextException()) {
      CannotCaptureException.unless(
          !String.valueOf(e.getSQLState()).startsWith("40"),
          "a deadlock rolled back a part of the batch");
    }
    collect(
        Arrays.stream(failure.getLargeUpdateCounts())
            .map(count -> Math.max(count, 0))
            .boxed()
            .toList());
  }

  private void collect(List<Long> counts) throws SQLException {
    List<RowImage> olds = oldRows.distinct();
    List<RowImage> written =
        vendor.written(write, Objects.requireNonNull(rewrite), writeCall.result(), table(), olds);
    CannotCaptureException.unless(
        counts.isEmpty() || written.size() == counts.stream().mapToLong(Long::longValue).sum(),
        "it changed other rows than the proxy found");
    if (written.isEmpty()) {
      return;
    }
    oldRows.confirm(table(), written.size());
    RowMatcher matcher =
        new RowMatcher(
            write, table(), Objects.requireNonNull(targetTable).hasComputedKey(), written);
    List<@Nullable RowImage> before =
        matcher.byKey(olds, writeCall.isBatch(), () -> vendor.foundOnly(olds));
    if (before == null) {
      guard.begin();
      before =
          matcher.byVendor(
              updated ->
                  vendor.predecessors(
                      new Vendor.Update(
                          oldRows.locked(), counts, updated, matcher.kept(), matcher.isLocal())));
    }
    buffer.add(matcher.operations(vendor.transaction(), before));
  }

  private @Nullable Object truncate() throws SQLException {
    Object result = writeCall.runUntouched();
    collectGuarded(
        () ->
            buffer.add(
                List.of(
                    new Operation(
                        0,
                        vendor.transaction(),
                        Instant.now(),
                        Operation.Kind.TRUNCATE,
                        table(),
                        null,
                        null,
                        write.text()))));
    return result;
  }

  private @Nullable Object runUncaptured(Exception reason) throws SQLException {
    try {
      Object result = writeCall.runUntouched();
      if (write.verb() == Write.Verb.TRUNCATE
          || !(result instanceof Number count && count.longValue() == 0)) {
        notice(reason);
      }
      return result;
    } catch (SQLException e) {
      // Classes 01 and 02: the driver objects to the kind of result, after the write was made.
      String state = String.valueOf(e.getSQLState());
      if (writeCall.isBatch() || state.startsWith("01") || state.startsWith("02")) {
        buffer.discardIfEnded();
        notice(reason);
      }
      throw e;
    }
  }

  private void collectGuarded(FailureGuard.Step step) throws SQLException {
    Exception failure = guard.failureOf(step);
    guard.end(failure);
    if (failure != null) {
      notice(failure);
    }
  }

  private void notice(Exception cause) {
    TableName name = targetTable == null ? write.target().name() : targetTable.table().name();
    if (isWatched()) {
      buffer.add(indirectWrites.gaps().write(write, name, cause));
    }
  }

  private Table table() {
    return context.watchedTables().withDeclaredKey(Objects.requireNonNull(targetTable));
  }
}

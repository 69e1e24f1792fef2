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
 * One write, inside a transaction: lock and read the rows that it will change, run it in a form
 * that gives back the new ones, and pair the two. If any step of dbw's fails, the write runs
 * untouched or has already run, and the journal gets a notice.
 */
final class WriteCapture {
  private static final int LONGEST_REMEMBERED = 8192;

  private final CaptureContext hub;
  private final Vendor vendor;
  private final TransactionBuffer journal;
  private final IndirectWriteDetector detours;
  private final Map<List<Object>, TargetTable> shapes;
  private final Write write;
  private final WriteCall attempt;
  private final FailureGuard guard;
  private final OldRowReader ahead;
  private @Nullable TargetTable shape;
  private @Nullable RewrittenSql rewrite;

  WriteCapture(
      CaptureContext hub,
      InternalStatements errands,
      Vendor vendor,
      TransactionBuffer journal,
      IndirectWriteDetector detours,
      Map<List<Object>, TargetTable> shapes,
      Write write,
      WriteCall attempt) {
    this.hub = hub;
    this.vendor = vendor;
    this.journal = journal;
    this.detours = detours;
    this.shapes = shapes;
    this.write = write;
    this.attempt = attempt;
    this.guard = new FailureGuard(errands, vendor, attempt);
    this.ahead =
        new OldRowReader(errands, vendor, guard, write, attempt, hub.rowLimit(), journal.size());
  }

  @Nullable Object run() throws SQLException {
    Exception obstacle = guard.ahead(this::prepare);
    if (obstacle != null) {
      return untouched(obstacle);
    } else if (!isWatched()) {
      Object result = attempt.runUntouched();
      TargetTable unwatched = Objects.requireNonNull(shape);
      if (unwatched.leadsToOthers()) {
        detours.check(unwatched.names().get(0)).ifPresent(journal::add);
      }
      return result;
    } else if (write.verb() == Write.Verb.TRUNCATE) {
      return vendor.hasTransactionalDdl() ? truncate() : journal.mayCommit(this::truncate);
    }
    Object result;
    try {
      result = attempt.runRewritten(vendor);
    } catch (BatchUpdateException e) {
      journal.discardIfEnded();
      if (vendor.continuesBatches()
          && Arrays.stream(e.getLargeUpdateCounts()).anyMatch(count -> count > 0)) {
        record(() -> collectRest(e));
      }
      throw e;
    }
    record(() -> collect(attempt.counts(result)));
    return result;
  }

  private void prepare() throws SQLException {
    List<Object> key = List.of(write.target().sql(), write.verb(), write.reach().getClass());
    shape = shapes.get(key);
    if (shape == null) {
      guard.raise();
      shape = vendor.shape(write);
      hub.scope().addNames(shape);
    }
    if (isWatched()) {
      if (shape.obstacle() != null) {
        throw new CannotCaptureException(shape.obstacle());
      } else if (write.verb() != Write.Verb.TRUNCATE) {
        rehearse();
        ahead.read(table());
      }
    }
    // Only now, since the rollback after a failure would have released the table's lock.
    if (vendor.hasTransactionalDdl()) {
      shapes.put(key, shape);
    }
  }

  private boolean isWatched() {
    return shape == null || (!shape.isTemporary() && hub.scope().watches(shape.names()));
  }

  private void rehearse() throws SQLException {
    if (write.reach() instanceof AffectedRows.Unknown unknown) {
      throw new CannotCaptureException(unknown.reason());
    }
    ahead.take(write.reach() instanceof AffectedRows.Spelled ? attempt.entries() : 0);
    rewrite = attempt.rewrite(vendor);
    if (hub.rehearsed().find(rewrite.sql()) == null) {
      guard.raise();
      vendor.rehearse(rewrite, attempt.binder(0, null));
      if (write.text().length() <= LONGEST_REMEMBERED) {
        hub.rehearsed().put(rewrite.sql(), true);
      }
    }
  }

  /** Takes the entries that stand after a batch has failed in part. */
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
    List<RowImage> olds = ahead.distinct();
    List<RowImage> written =
        vendor.written(write, Objects.requireNonNull(rewrite), attempt.result(), table(), olds);
    CannotCaptureException.unless(
        counts.isEmpty() || written.size() == counts.stream().mapToLong(Long::longValue).sum(),
        "it changed other rows than the proxy found");
    if (written.isEmpty()) {
      return;
    }
    ahead.confirm(table(), written.size());
    RowMatcher pairing =
        new RowMatcher(write, table(), Objects.requireNonNull(shape).hasComputedKey(), written);
    List<@Nullable RowImage> before =
        pairing.byKey(olds, attempt.isBatch(), () -> vendor.foundOnly(olds));
    if (before == null) {
      guard.raise();
      before =
          pairing.among(
              updated ->
                  vendor.predecessors(
                      new Vendor.Update(
                          ahead.locked(), counts, updated, pairing.kept(), pairing.isLocal())));
    }
    journal.add(pairing.operations(vendor.transaction(), before));
  }

  private @Nullable Object truncate() throws SQLException {
    Object result = attempt.runUntouched();
    record(
        () ->
            journal.add(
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

  private @Nullable Object untouched(Exception obstacle) throws SQLException {
    try {
      Object result = attempt.runUntouched();
      if (write.verb() == Write.Verb.TRUNCATE
          || !(result instanceof Number count && count.longValue() == 0)) {
        notice(obstacle);
      }
      return result;
    } catch (SQLException e) {
      // Classes 01 and 02: the driver objects to the kind of result, after the write was made.
      String state = String.valueOf(e.getSQLState());
      if (attempt.isBatch() || state.startsWith("01") || state.startsWith("02")) {
        journal.discardIfEnded();
        notice(obstacle);
      }
      throw e;
    }
  }

  private void record(FailureGuard.Step step) throws SQLException {
    Exception failure = guard.failureOf(step);
    guard.lower(failure);
    if (failure != null) {
      notice(failure);
    }
  }

  private void notice(Exception cause) {
    TableName name = shape == null ? write.target().name() : shape.table().name();
    if (isWatched()) {
      journal.add(detours.gaps().write(write, name, cause));
    }
  }

  private Table table() {
    return hub.scope().keyed(Objects.requireNonNull(shape).table());
  }
}

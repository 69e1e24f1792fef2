package com.dbw.jdbc.follow;

import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.jdbc.sql.Lookup;
import com.dbw.jdbc.sql.Reach;
import com.dbw.jdbc.sql.Unsure;
import com.dbw.jdbc.sql.Write;
import com.dbw.jdbc.vendor.Errands;
import com.dbw.jdbc.vendor.Image;
import com.dbw.jdbc.vendor.Rewrite;
import com.dbw.jdbc.vendor.Shape;
import com.dbw.jdbc.vendor.Vendor;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One write, inside a transaction: lock and read the rows that it will change, run it in a form
 * that gives back the new ones, and pair the two. If any step of dbw's fails, the write runs
 * untouched or has already run, and the journal gets a notice.
 */
final class Following {
  private static final int LONGEST_REMEMBERED = 8192;
  private static final String CANCELLED = "57014";

  private final Hub hub;
  private final Errands errands;
  private final Vendor vendor;
  private final Journal journal;
  private final Gaps gaps;
  private final Map<List<Object>, Shape> shapes;
  private final Write write;
  private final Attempt attempt;
  private final List<List<Image>> locked = new ArrayList<>();
  private final long commitsEnded;
  private @Nullable Shape shape;
  private @Nullable Rewrite rewrite;
  private boolean isGuarded;
  private int room;
  private long changesBefore;

  Following(
      Hub hub,
      Errands errands,
      Vendor vendor,
      Journal journal,
      Gaps gaps,
      Map<List<Object>, Shape> shapes,
      Write write,
      Attempt attempt) {
    this.hub = hub;
    this.errands = errands;
    this.vendor = vendor;
    this.journal = journal;
    this.gaps = gaps;
    this.shapes = shapes;
    this.write = write;
    this.attempt = attempt;
    this.commitsEnded = hub.dispatch().commitsEnded();
    this.room = hub.rowLimit() - journal.size();
  }

  private interface Step {
    void run() throws SQLException;
  }

  @Nullable Object run() throws SQLException {
    Exception obstacle = failureOf(this::prepare);
    if (attempt.isCancelled()
        && obstacle instanceof SQLException e
        && CANCELLED.equals(e.getSQLState())) {
      // The cancel was meant for the write, and leaves the transaction as it would have there.
      throw e;
    }
    unguard(obstacle);
    if (obstacle != null) {
      return untouched(obstacle);
    } else if (!isWatched()) {
      return attempt.runUntouched();
    } else if (write.verb() == Write.Verb.TRUNCATE) {
      return vendor.hasTransactionalDdl() ? truncate() : journal.mayCommit(this::truncate);
    }
    Object result;
    try {
      result = attempt.runRewritten();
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
      guard();
      shape = vendor.shape(write);
    }
    if (isWatched()) {
      if (shape.obstacle() != null) {
        throw new Unsure(shape.obstacle());
      } else if (write.verb() != Write.Verb.TRUNCATE) {
        rehearse();
        readAhead();
      }
    }
    // Only now, since the rollback after a failure would have released the table's lock.
    if (vendor.hasTransactionalDdl()) {
      shapes.put(key, shape);
    }
  }

  private boolean isWatched() {
    return shape == null || (!shape.isTemporary() && hub.scope().mayWatch(shape.table().name()));
  }

  private void rehearse() throws SQLException {
    if (write.reach() instanceof Reach.Unknown unknown) {
      throw new Unsure(unknown.reason());
    }
    take(write.reach() instanceof Reach.Spelled ? attempt.entries() : 0);
    rewrite = attempt.rewrite(vendor);
    if (hub.rehearsed().find(rewrite.sql()) == null) {
      guard();
      vendor.rehearse(rewrite, attempt.binder(0, null));
      if (write.text().length() <= LONGEST_REMEMBERED) {
        hub.rehearsed().put(rewrite.sql(), true);
      }
    }
  }

  private void readAhead() throws SQLException {
    Reach reach = write.reach();
    if (reach instanceof Reach.Selected selected) {
      count(selected.source());
    } else if (reach instanceof Reach.Upserted upserted) {
      for (Lookup source : upserted.sources()) {
        count(source);
      }
      lock(upserted.rows().apply(table()));
    } else if (reach instanceof Reach.Matched matched) {
      if (write.verb() == Write.Verb.DELETE && vendor.returnsDeletedRows()) {
        count(matched.rows());
      } else {
        lock(matched.rows());
      }
    }
  }

  /** The driver holds all that a write gives back, so its size must be known beforehand. */
  private void count(Lookup lookup) throws SQLException {
    guard();
    String sql =
        "SELECT count(*) FROM (SELECT 1 %s FETCH FIRST %d ROWS ONLY) dbw_rows"
            .formatted(lookup.sql(), hub.rowLimit() + 1L);
    for (int entry = 0; entry < attempt.entries(); entry++) {
      take(
          errands
              .list(sql, attempt.binder(entry, lookup.parameters()), row -> row.getInt(1))
              .get(0));
    }
  }

  private void lock(Lookup lookup) throws SQLException {
    guard();
    for (int entry = 0; entry < attempt.entries(); entry++) {
      List<Image> rows =
          vendor.lock(
              write,
              lookup,
              attempt.binder(entry, lookup.parameters()),
              table(),
              hub.rowLimit() + 1L);
      take(rows.size());
      locked.add(rows);
    }
    changesBefore = locked.size() > 1 ? vendor.changesTo(table()) : 0;
  }

  private void take(int rows) {
    room -= rows;
    if (room < 0) {
      throw new Unsure(
          "the transaction changes more than "
              + hub.rowLimit()
              + " rows, which is the proxy's rowLimit");
    }
  }

  /** Takes the entries that stand after a batch has failed in part. */
  private void collectRest(BatchUpdateException failure) throws SQLException {
    for (SQLException e = failure; e != null; e = e.getNextException()) {
      Unsure.unless(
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
    Map<String, Image> distinct = new LinkedHashMap<>();
    locked.forEach(rows -> rows.forEach(row -> distinct.put(row.place(), row)));
    List<Image> olds = List.copyOf(distinct.values());
    List<Image> written =
        vendor.written(write, Objects.requireNonNull(rewrite), attempt.result(), table(), olds);
    Unsure.unless(
        counts.isEmpty() || written.size() == counts.stream().mapToLong(Long::longValue).sum(),
        "it changed other rows than the proxy found");
    if (written.isEmpty()) {
      return;
    }
    if (locked.size() > 1) {
      guard();
      Unsure.unless(
          vendor.changesTo(table()) - changesBefore <= written.size(),
          "a trigger or cascade changed the table between the entries of the batch");
    }
    Pairing pairing =
        new Pairing(write, table(), Objects.requireNonNull(shape).hasComputedKey(), written);
    List<@Nullable Image> before =
        pairing.byKey(olds, attempt.isBatch(), hub.dispatch().commitsBegun() == commitsEnded);
    if (before == null) {
      guard();
      before =
          pairing.among(
              updated ->
                  vendor.predecessors(
                      new Vendor.Update(
                          locked, counts, updated, pairing.kept(), pairing.isLocal())));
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

  private void record(Step step) throws SQLException {
    Exception failure = failureOf(step);
    unguard(failure);
    if (failure != null) {
      notice(failure);
    }
  }

  private void notice(Exception cause) {
    TableName name = shape == null ? write.target().name() : shape.table().name();
    if (isWatched()) {
      journal.add(gaps.write(write, name, cause));
    }
  }

  private Table table() {
    return hub.scope().keyed(Objects.requireNonNull(shape).table());
  }

  /** Starts the guard when the first statement needs it: a plain insert often needs none. */
  private void guard() throws SQLException {
    if (!isGuarded) {
      vendor.guard();
      isGuarded = true;
    }
  }

  private void unguard(@Nullable Exception failure) throws SQLException {
    if (isGuarded) {
      isGuarded = false;
      try {
        vendor.unguard(failure);
      } catch (SQLException e) {
        throw failure instanceof SQLException first && errands.connection().isClosed() ? first : e;
      }
    }
  }

  private @Nullable Exception failureOf(Step step) {
    try {
      errands.limitTo(attempt.timeoutSeconds());
      step.run();
      return null;
    } catch (SQLException | RuntimeException e) {
      return e;
    } finally {
      errands.limitTo(0);
    }
  }
}

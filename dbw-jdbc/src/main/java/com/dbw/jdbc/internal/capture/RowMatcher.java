package com.dbw.jdbc.internal.capture;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.jdbc.internal.sql.AffectedRows;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.Identifiers;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.RowImage;
import com.dbw.jdbc.internal.vendor.RowImage.Origin;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matches each row that a write returned with its old version, if it had one. */
final class RowMatcher {

  private final Write write;
  private final Table table;
  private final List<RowImage> written;
  private final List<Integer> identity;
  private final List<Integer> kept;

  /** The database's own way to find what updated rows were. */
  interface Predecessors {
    List<RowImage> of(List<RowImage> updated) throws SQLException;
  }

  RowMatcher(Write write, Table table, boolean hasComputedKey, List<RowImage> written) {
    this.write = write;
    this.table = table;
    this.written = written;
    List<String> assigned = List.of();
    List<Integer> key = hasComputedKey ? List.of() : table.key();
    if (write.affectedRows() instanceof AffectedRows.Matched matched) {
      assigned = matched.assigned();
    } else if (write.affectedRows() instanceof AffectedRows.Upserted upserted) {
      assigned = upserted.assigned();
      key = upserted.conflict().isEmpty() ? key : Identifiers.positions(upserted.conflict(), table);
    }
    this.kept = unassigned(table, assigned);
    this.identity = kept.containsAll(key) ? key : List.of();
  }

  private static List<Integer> unassigned(Table table, List<String> assigned) {
    return IntStream.range(0, table.columns().size())
        .filter(i -> assigned.stream().noneMatch(table.columns().get(i).name()::equalsIgnoreCase))
        .boxed()
        .toList();
  }

  /** Returns the positions of the columns that the write does not assign. */
  List<Integer> kept() {
    return kept;
  }

  boolean isLocal() {
    return write.affectedRows() instanceof AffectedRows.Matched matched && matched.rows().isLocal();
  }

  /**
   * Pairs by a key that the write leaves alone, also through several changes of a row in a batch.
   *
   * @param foundOnlyOlds whether the write is known to have met no stored row but the old ones
   * @return null if the key does not tell
   */
  @Nullable List<@Nullable RowImage> byKey(
      List<RowImage> olds, boolean isBatch, BooleanSupplier foundOnlyOlds) {
    boolean isUpsert = write.affectedRows() instanceof AffectedRows.Upserted;
    if (!isUpsert && write.verb() != Write.Verb.UPDATE) {
      return Collections.nCopies(written.size(), null);
    }
    Map<List<Value>, RowImage> states = new HashMap<>();
    olds.forEach(old -> states.put(old.at(identity), old));
    if (identity.isEmpty() || states.size() < olds.size()) {
      return null;
    }
    Set<List<Value>> unmatched = new HashSet<>(states.keySet());
    boolean infersInsert = false;
    List<@Nullable RowImage> before = new ArrayList<>();
    for (RowImage row : written) {
      List<Value> key = row.at(identity);
      RowImage old = states.put(key, row);
      unmatched.remove(key);
      if (row.origin() == Origin.INSERTED) {
        old = null;
      } else if (key.contains(Value.Absent.NULL)
          || (old == null && (!isUpsert || row.origin() == Origin.UPDATED))) {
        return null;
      } else {
        infersInsert |= old == null;
      }
      before.add(old);
    }
    CannotCaptureException.unless(
        !infersInsert || foundOnlyOlds.getAsBoolean(),
        "another transaction may have added one meanwhile");
    // Equal keys may differ in their text, as where case is ignored.
    CannotCaptureException.unless(
        !infersInsert || unmatched.isEmpty(), "its inserts and updates look alike");
    // In one statement a row changes once: if a key comes twice, it is no key.
    return isBatch
            || written.stream().map(row -> row.at(identity)).distinct().count() == written.size()
        ? before
        : null;
  }

  /** Matches rows that no key identifies: by their address on PostgreSQL, by their values on H2. */
  List<@Nullable RowImage> byVendor(Predecessors predecessors) throws SQLException {
    List<RowImage> updated =
        written.stream().filter(row -> row.origin() != Origin.INSERTED).toList();
    Iterator<RowImage> olds = predecessors.of(updated).iterator();
    List<@Nullable RowImage> before = new ArrayList<>();
    written.forEach(row -> before.add(row.origin() == Origin.INSERTED ? null : olds.next()));
    return before;
  }

  /** Returns the operations, as yet without numbers. */
  List<Operation> operations(Transaction transaction, List<@Nullable RowImage> before) {
    Instant now = Instant.now();
    List<Operation> operations = new ArrayList<>();
    for (int i = 0; i < written.size(); i++) {
      Row row = new Row(table, written.get(i).values());
      RowImage old = before.get(i);
      if (write.verb() == Write.Verb.DELETE) {
        operations.add(
            new Operation(
                0, transaction, now, Operation.Kind.DELETE, table, row, null, write.text()));
      } else {
        Operation.Kind kind = old == null ? Operation.Kind.INSERT : Operation.Kind.UPDATE;
        Row was = old == null ? null : new Row(table, old.values());
        operations.add(new Operation(0, transaction, now, kind, table, was, row, write.text()));
      }
    }
    return operations;
  }
}

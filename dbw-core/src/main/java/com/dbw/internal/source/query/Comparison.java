package com.dbw.internal.source.query;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Transaction;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What differs between two results of one layout: deletes, then the rest in the new order. */
final class Comparison {
  private final Layout layout;
  private final Deque<Difference> differences = new ArrayDeque<>();

  private static final class Difference {
    final byte @Nullable [] before;
    final byte @Nullable [] after;

    Difference(byte @Nullable [] before, byte @Nullable [] after) {
      this.before = before;
      this.after = after;
    }
  }

  /** Takes time in proportion to the number of rows. */
  Comparison(Snapshot old, Snapshot now) {
    this.layout = now.layout();
    List<byte[]> before = old.rows();
    // For each identity, how many old rows have it and have not been found in the new result.
    int[] unmatched = new int[before.size()];
    for (int i = 0; i < unmatched.length; i++) {
      unmatched[old.firstWithSameIdentity(i)]++;
    }
    int guess = 0;
    for (byte[] row : now.rows()) {
      int match = old.find(row, guess);
      if (match < 0 || unmatched[match] == 0) {
        differences.add(new Difference(null, row));
        continue;
      }
      unmatched[match]--;
      guess = match + 1;
      if (!Arrays.equals(before.get(match), row)) {
        differences.add(new Difference(before.get(match), row));
      }
    }
    for (int i = unmatched.length - 1; i >= 0; i--) {
      if (unmatched[old.firstWithSameIdentity(i)] > 0) {
        unmatched[old.firstWithSameIdentity(i)]--;
        differences.addFirst(new Difference(before.get(i), null));
      }
    }
  }

  boolean hasNext() {
    return !differences.isEmpty();
  }

  /** Returns the next difference, or null if it only gave a new column its first value. */
  @Nullable Operation next(long no, Transaction transaction) {
    Difference difference = differences.remove();
    Row before = difference.before == null ? null : layout.unpack(difference.before, null);
    Row after =
        difference.after == null ? null : layout.unpack(difference.after, difference.before);
    Operation.Kind kind =
        before == null
            ? Operation.Kind.INSERT
            : after == null ? Operation.Kind.DELETE : Operation.Kind.UPDATE;
    Operation operation =
        new Operation(no, transaction, transaction.at(), kind, layout.table(), before, after, null);
    return kind == Operation.Kind.UPDATE && operation.changed().isEmpty() ? null : operation;
  }
}

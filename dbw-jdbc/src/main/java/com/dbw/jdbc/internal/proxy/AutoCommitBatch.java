package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.vendor.Vendor;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Runs a batch in auto-commit in the parts that the driver would commit. As one transaction it
 * would hold its locks for longer, and a failure would take back entries that the driver keeps.
 */
final class AutoCommitBatch {
  private AutoCommitBatch() {}

  /** Runs the entries from one index up to another, commits them, and returns their counts. */
  interface Part {
    @Nullable Object run(int from, int to) throws SQLException;
  }

  /** Tells whether the driver would commit a batch of this size in more than one part. */
  static boolean hasParts(Vendor vendor, int entries) throws SQLException {
    return entries > vendor.entriesPerCommit() && vendor.commitsEachStatement();
  }

  /** Returns the counts of all entries. */
  static long[] run(Vendor vendor, int entries, Part part) throws SQLException {
    long[] counts = new long[entries];
    Arrays.fill(counts, Statement.EXECUTE_FAILED);
    List<BatchUpdateException> failures = new ArrayList<>();
    int lastFailed = 0;
    for (int from = 0;
        from < entries && (failures.isEmpty() || vendor.continuesBatches());
        from += vendor.entriesPerCommit()) {
      int to = Math.min(entries, from + vendor.entriesPerCommit());
      try {
        Object own = part.run(from, to);
        for (int i = from; i < to; i++) {
          counts[i] = Array.getLong(own, i - from);
        }
      } catch (BatchUpdateException e) {
        failures.add(e);
        lastFailed = from;
      }
    }
    if (!failures.isEmpty()) {
      throw vendor.partsFailure(failures, lastFailed, counts);
    }
    return counts;
  }

  /** Returns counts as the array that {@code executeBatch} or {@code executeLargeBatch} returns. */
  static Object asResultOf(Method method, long[] counts) {
    return method.getReturnType() == long[].class
        ? counts
        : Arrays.stream(counts).mapToInt(count -> (int) count).toArray();
  }
}

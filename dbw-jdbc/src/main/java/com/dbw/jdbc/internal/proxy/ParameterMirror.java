package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.DriverCall;
import com.dbw.jdbc.internal.sql.CannotCaptureException;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.DriverBatch;
import com.dbw.jdbc.internal.vendor.GeneratedKeysRequest;
import com.dbw.jdbc.internal.vendor.RewrittenSql;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a rewritten statement's parameters equal to those of the application's. Each is set on both
 * at once: a driver reads a value when it is set, and the application may then change the object.
 */
final class ParameterMirror {
  final Statement original;

  /** The parameters that are set. */
  final Parameters parameters = new Parameters();

  /** The entries that have been added. */
  final List<Parameters> batch = new ArrayList<>();

  private final Connection connection;
  private @Nullable RewrittenStatement rewritten;
  private boolean isInSync;

  interface Action {
    void on(PreparedStatement rewritten) throws SQLException;
  }

  ParameterMirror(Connection connection, Statement original) {
    this.connection = connection;
    this.original = original;
  }

  /**
   * Returns the rewritten statement. One that has missed a call, or that DDL has outdated, is
   * prepared anew.
   *
   * @throws CannotCaptureException if there can be none
   */
  RewrittenStatement prepareRewritten(Vendor vendor, Write write, GeneratedKeysRequest keys)
      throws SQLException {
    RewrittenSql rewrite = vendor.rewrite(write, keys);
    if (rewritten != null && isInSync && rewritten.isFor(rewrite)) {
      return rewritten;
    }
    close();
    rewritten = RewrittenStatement.of(connection, rewrite, keys, original);
    if (rewritten.statement instanceof PreparedStatement prepared
        && original instanceof PreparedStatement) {
      for (Parameters entry : batch) {
        entry.repeatOn(prepared);
        prepared.addBatch();
      }
      parameters.repeatOn(prepared);
      isInSync = true;
    }
    return rewritten;
  }

  /**
   * Runs the batch in the parts that the driver would commit. For each part, both statements and
   * {@link #batch} hold only its entries.
   *
   * @param own the batch of the application's statement
   * @param part runs what the statements hold
   */
  long[] runInParts(Vendor vendor, DriverBatch own, DriverCall part) throws SQLException {
    RewrittenStatement first = isInSync ? rewritten : null;
    DriverBatch mirrored = first == null ? null : vendor.batchOf(first.statement).orElse(null);
    List<Parameters> all = List.copyOf(batch);
    try {
      return AutoCommitBatch.run(
          vendor,
          all.size(),
          (from, to) -> {
            own.load(from, to);
            batch.clear();
            batch.addAll(all.subList(from, to));
            if (mirrored != null && Objects.equals(rewritten, first)) {
              mirrored.load(from, to);
            } else {
              // It is made anew, with the entries of this part.
              close();
            }
            return part.run();
          });
    } finally {
      batch.clear();
      batch.addAll(all);
    }
  }

  /** Does to the rewritten statement what was done to the application's statement. */
  void repeat(Action repeat) {
    if (rewritten != null && isInSync) {
      try {
        repeat.on((PreparedStatement) rewritten.statement);
      } catch (SQLException | RuntimeException e) {
        // The parameters are set again when the statement runs, and a failure is reported then.
        isInSync = false;
      }
    }
  }

  void close() throws SQLException {
    isInSync = false;
    if (rewritten != null) {
      rewritten.close();
      rewritten = null;
    }
  }
}

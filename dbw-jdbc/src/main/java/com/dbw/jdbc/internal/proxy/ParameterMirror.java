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
 * Keeps a statement's twin ready. Parameters go to both at once, since a driver reads a value when
 * it is set, and the application may change the object afterwards.
 */
final class ParameterMirror {
  final Statement original;

  /** The parameters that are set. */
  final Parameters parameters = new Parameters();

  /** The entries that have been added. */
  final List<Parameters> batch = new ArrayList<>();

  private final Connection connection;
  private @Nullable RewrittenStatement twin;
  private boolean isInStep;

  interface Echo {
    void on(PreparedStatement twin) throws SQLException;
  }

  ParameterMirror(Connection connection, Statement original) {
    this.connection = connection;
    this.original = original;
  }

  /**
   * Returns the twin for a write. One that is out of step, or that DDL has outdated, is made anew.
   *
   * @throws CannotCaptureException if there can be none
   */
  RewrittenStatement ready(Vendor vendor, Write write, GeneratedKeysRequest keys)
      throws SQLException {
    RewrittenSql rewrite = vendor.rewrite(write, keys);
    if (twin != null && isInStep && twin.isFor(rewrite)) {
      return twin;
    }
    close();
    twin = RewrittenStatement.of(connection, rewrite, keys, original);
    if (twin.statement instanceof PreparedStatement prepared
        && original instanceof PreparedStatement) {
      for (Parameters entry : batch) {
        entry.repeatOn(prepared);
        prepared.addBatch();
      }
      parameters.repeatOn(prepared);
      isInStep = true;
    }
    return twin;
  }

  /**
   * Runs the batch in the parts that the driver would commit. For each part, both statements and
   * {@link #batch} hold only its entries.
   *
   * @param own the batch of the application's statement
   * @param part runs what the statements hold
   */
  long[] runInParts(Vendor vendor, DriverBatch own, DriverCall part) throws SQLException {
    RewrittenStatement first = isInStep ? twin : null;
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
            if (mirrored != null && Objects.equals(twin, first)) {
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

  /** Does to the twin what was done to the application's statement. */
  void echo(Echo echo) {
    if (twin != null && isInStep) {
      try {
        echo.on((PreparedStatement) twin.statement);
      } catch (SQLException | RuntimeException e) {
        // Catching up is tried when the statement runs, and its failure is reported then.
        isInStep = false;
      }
    }
  }

  void close() throws SQLException {
    isInStep = false;
    if (twin != null) {
      twin.close();
      twin = null;
    }
  }
}

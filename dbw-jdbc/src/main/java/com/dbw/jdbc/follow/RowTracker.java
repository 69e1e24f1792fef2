package com.dbw.jdbc.follow;

import com.dbw.jdbc.sql.Command;
import com.dbw.jdbc.sql.Write;
import com.dbw.jdbc.vendor.Errands;
import com.dbw.jdbc.vendor.Shape;
import com.dbw.jdbc.vendor.Vendor;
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
final class RowTracker implements Tracker {
  private final Hub hub;
  private final Errands errands;
  private final Vendor vendor;
  private final Gaps gaps;
  private final Journal journal;

  /** The shapes that this transaction's locks hold fast. */
  private final Map<List<Object>, Shape> shapes = new HashMap<>();

  RowTracker(Hub hub, Errands errands, Vendor vendor) throws SQLException {
    this.hub = hub;
    this.errands = errands;
    this.vendor = vendor;
    this.gaps = new Gaps(vendor.database());
    this.journal = new Journal(vendor, hub.dispatch(), gaps);
  }

  @Override
  public @Nullable Object run(Command command, Call call) throws SQLException {
    shapes.clear();
    if (command == Command.Plain.COMMIT) {
      return journal.commit(call);
    } else if (command == Command.Plain.ROLLBACK) {
      journal.discard();
      return call.run();
    } else if (command instanceof Command.Savepoint savepoint) {
      return savepoint(savepoint, call);
    } else if (command instanceof Command.Opaque opaque) {
      return opaque(opaque, call);
    }
    return vendor.hasTransactionalDdl() || journal.size() == 0
        ? call.run()
        : journal.mayCommit(call);
  }

  private @Nullable Object savepoint(Command.Savepoint savepoint, Call call) throws SQLException {
    Object result = call.run();
    switch (savepoint.action()) {
      case SET -> journal.savepoint(savepoint.id());
      case RELEASE -> journal.release(savepoint.id());
      case ROLL_BACK -> journal.rollBackTo(savepoint.id());
    }
    return result;
  }

  private @Nullable Object opaque(Command.Opaque opaque, Call call) throws SQLException {
    // A part of a script or of a call may stand although the whole has failed.
    try {
      return call.run();
    } finally {
      boolean hasEnded = opaque.steers() || journal.hasEnded();
      if (hasEnded) {
        journal.lose("a statement that the proxy cannot follow may have ended it");
      }
      if (hasEnded || errands.connection().isClosed() || vendor.commitsEachStatement()) {
        hub.dispatch().announce(gaps.statement(opaque.reason()));
      } else {
        journal.add(gaps.statement(opaque.reason()));
      }
    }
  }

  @Override
  public @Nullable Object follow(Write write, Attempt attempt) throws SQLException {
    if (vendor.isDoomed()) {
      return attempt.runUntouched();
    }
    Following following =
        new Following(hub, errands, vendor, journal, gaps, shapes, write, attempt);
    try {
      return together(following::run, attempt::warn);
    } catch (SQLException e) {
      if (attempt.isBatch() && !(e instanceof BatchUpdateException)) {
        throw vendor.batchFailure(
            attempt.entries(), Vendor.AT_COMMIT, List.of(e), new long[attempt.entries()]);
      }
      throw e;
    }
  }

  @Override
  public @Nullable Object together(Call call, Consumer<SQLWarning> warnings) throws SQLException {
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
  public void cancel() throws SQLException {
    errands.cancel();
  }
}

package com.dbw.test;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.Watcher;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.text.Words;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.assertj.core.api.AssertProvider;
import org.jspecify.annotations.Nullable;

/**
 * What one test has changed so far, counted from the start of the test method. A test, before-each
 * or after-each method gets it as a parameter. Thread-safe.
 */
public final class TestChanges implements AssertProvider<ChangesAssert> {
  private final Watcher watcher;
  private final Connector connector;
  private final Supplier<Optional<Connection>> frameworkTransaction;
  private UnaryOperator<Changes> narrowing;
  private Capture capture;
  private @Nullable Connection included;
  private @Nullable Connection framework;
  private @Nullable Connection owned;
  private @Nullable Capture ownedSince;
  private boolean toldApart;
  private volatile String blindSpot = "";

  TestChanges(
      Watcher watcher,
      Capture capture,
      Connector connector,
      Supplier<Optional<Connection>> frameworkTransaction,
      UnaryOperator<Changes> narrowing) {
    this.watcher = watcher;
    this.capture = capture;
    this.connector = connector;
    this.frameworkTransaction = frameworkTransaction;
    this.narrowing = narrowing;
  }

  /** Returns the changes up to now. */
  public synchronized Changes changes() {
    Connection open = included != null ? included : flushFramework();
    Changes all = open == null ? capture.changes() : capture.changesWith(open);
    Changes own = narrowing.apply(all);
    int others = all.operations().size() - own.operations().size();
    if (others > 0) {
      blindSpot =
          "Left out by only, onlyTag or connect: " + Words.count(others, "operation") + ".\n";
    } else if (open == null && all.isEmpty()) {
      blindSpot = "What is not committed counts only with TestChanges.connect or including.\n";
    } else {
      blindSpot = "";
    }
    return own;
  }

  /** Lets AssertJ's own {@code assertThat} take these changes. */
  @Override
  public ChangesAssert assertThat() {
    return ChangesAssert.live(this::changes, () -> blindSpot);
  }

  /** Leaves the changes so far out of later assertions. They are still taken back. */
  public synchronized void startOver() {
    // What a framework holds back would count as a later change.
    var unused = flushFramework();
    capture = watcher.start();
  }

  /** Keeps the connection after its commit too, so that its fixtures still do not count. */
  private @Nullable Connection flushFramework() {
    framework = frameworkTransaction.get().orElse(framework);
    return framework;
  }

  /** Also sees what a connection has not committed, for a test that rolls back. */
  public synchronized void including(Connection connection) {
    included = connection;
  }

  /** Sees and takes back only the transactions that carry a tag. */
  public void onlyTag(String tag) {
    only(changes -> changes.byTag(tag));
  }

  /** Says which changes are this test's, for assertions and for undo. */
  public synchronized void only(UnaryOperator<Changes> narrowing) {
    UnaryOperator<Changes> earlier = this.narrowing;
    this.narrowing = changes -> narrowing.apply(earlier.apply(changes));
    toldApart = true;
  }

  /**
   * Returns a connection that is this test's alone, the same one each time. From then on the test
   * sees and takes back only that connection's changes, committed or not. Closing it does nothing:
   * after the test, it is rolled back and closed.
   */
  public synchronized Connection connect() {
    Connection target = owned != null ? owned : borrow();
    return StandIns.of(
        Connection.class,
        (proxy, method, arguments) ->
            method.getName().equals("close") ? null : method.invoke(target, arguments));
  }

  private Connection borrow() {
    if (included != null) {
      throw new UsageException("This test includes a connection already. Use that one.");
    }
    try {
      Connection connection = connector.open();
      owned = connection;
      included = connection;
      // Until now, the pool may have lent this connection to someone else.
      ownedSince = watcher.start();
      capture = ownedSince;
      String session = watcher.sessionOf(connection);
      if (!connection.getAutoCommit()) {
        connection.rollback(); // the test may want to choose how its transaction starts
      }
      only(changes -> changes.bySession(session));
      return connection;
    } catch (SQLException e) {
      throw new DbwException("The database gives no connection: " + e.getMessage(), e);
    }
  }

  synchronized boolean isToldApart() {
    return toldApart;
  }

  /** Returns the diff for a failure. A failed transaction cannot be read, but the rest can. */
  synchronized String describe() {
    try {
      return Diff.of(changes());
    } catch (RuntimeException e) {
      try {
        return "The open transaction cannot be read. "
            + Diff.of(narrowing.apply(capture.changes()));
      } catch (RuntimeException also) {
        return "The changes cannot be read: " + also.getMessage();
      }
    }
  }

  /** Returns the test's part of a capture, read before anyone else can borrow its connection. */
  synchronized @Nullable Changes end(@Nullable Capture whole) {
    try (Connection connection = owned) {
      if (connection != null && !connection.getAutoCommit()) {
        connection.rollback();
      }
      return whole == null
          ? null
          : narrowing.apply((ownedSince != null ? ownedSince : whole).changes());
    } catch (SQLException e) {
      throw new DbwException("The test's connection cannot be rolled back: " + e.getMessage(), e);
    }
  }
}

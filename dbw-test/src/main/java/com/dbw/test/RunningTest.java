package com.dbw.test;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.DbwException;
import com.dbw.Transaction;
import com.dbw.Watcher;
import com.dbw.internal.text.Words;
import com.dbw.test.TestRun.SharedWatcher;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor.Invocation;
import org.opentest4j.TestAbortedException;

/**
 * One test, from before its set-up to its undo. It is closed with the test's store, which is after
 * every extension's callbacks, so that a framework has ended the test's transaction by then.
 * Thread-safe.
 */
final class RunningTest implements StoreResource {
  private final TestRun run;
  private final ConnectionSource source;
  private final SharedWatcher shared;
  private final TestWriters writers;
  private final TestChanges changes = new TestChanges(this);
  private final @Nullable TestUndo undo;
  private final TestFacts facts;
  private final Object dynamicTestLock = new Object();
  private TestConnections connections;
  private Capture capture;
  private volatile Thread thread = Thread.currentThread();
  private volatile boolean closed;
  private @Nullable AssertionError earlyFailure;

  /** What takes a test back: a watcher of all tables, and its database's baseline. */
  record Undoing(Watcher watcher, DatabaseBaseline database) {}

  /** With an undoing, the test is taken back when it is closed. */
  RunningTest(
      TestRun run,
      ExtensionContext context,
      ConnectionSource source,
      SharedWatcher shared,
      TestWriters.Filter filter,
      @Nullable Undoing undoing) {
    this.run = run;
    this.source = source;
    this.shared = shared;
    this.writers = new TestWriters(shared.watcher(), run.id() + context.getUniqueId(), filter);
    this.connections = new TestConnections(shared.watcher(), shared.database(), null);
    run.add(this);
    try {
      this.capture = shared.watcher().start();
      this.undo =
          undoing == null
              ? null
              : new TestUndo(
                  undoing.watcher,
                  undoing.database,
                  writers,
                  undoing.watcher.equals(shared.watcher()) ? capture : undoing.watcher.start());
      Capture first = capture;
      this.facts = new TestFacts(context, source, this::isOnThisThread, () -> readSince(first));
    } catch (RuntimeException e) {
      run.remove(this);
      throw e;
    }
  }

  TestChanges changes() {
    return changes;
  }

  TestFacts facts() {
    return facts;
  }

  boolean uses(SharedWatcher watcher) {
    return shared.equals(watcher);
  }

  boolean uses(ConnectionSource other) {
    return source.equals(other);
  }

  /** Notes that another test runs at the same time. */
  void noteOverlap(RunningTest other) {
    if (shared.database().equals(other.shared.database())) {
      writers.overlap(other.writers);
    }
  }

  boolean isClosed() {
    return closed;
  }

  void moveToThisThread() {
    thread = Thread.currentThread();
  }

  boolean isOnThisThread() {
    return thread.equals(Thread.currentThread());
  }

  synchronized ChangesReader.Reading read() {
    Changes all = capture.changesWith(connections.flushAll());
    TestWriters.Share share = writers.share(all);
    Changes own = share.own();
    int leftOut = own.withWriters(anyone -> true).operations().size() - own.operations().size();
    String hint = "";
    if (leftOut > 0) {
      hint = "Left out by only, onlyTag or connect: " + Words.count(leftOut, "operation") + ".\n";
    } else if (!own.openTransactions().isEmpty()) {
      hint = "What is not committed counts only with TestChanges.connect or including.\n";
    }
    return new ChangesReader.Reading(own, share.doubtful(), hint);
  }

  private synchronized Changes readSince(Capture earlier) {
    return writers.share(earlier.changesWith(connections.flushAll())).own();
  }

  synchronized void startOver() {
    // Flushed first, since what JPA holds back would count as a later change.
    connections.rememberSpring();
    publishSessions(connections.flushAll());
    capture = shared.watcher().start();
    facts.statements().startOver();
  }

  synchronized void include(Connection connection) {
    connections.include(connection);
    publishSessions(connections.flushAll());
  }

  synchronized Connection connect() {
    return connections.own(writers.takeAppName());
  }

  synchronized void only(UnaryOperator<Changes> narrowing) {
    only(narrowing, narrowing.apply(capture.changes()).writers().orElse(null));
  }

  synchronized void only(UnaryOperator<Changes> narrowing, @Nullable Predicate<Transaction> claim) {
    writers.setFilter(writers.filter().and(narrowing, claim));
  }

  private void publishSessions(List<Connection> open) {
    Set<String> sessions = new HashSet<>();
    for (Connection connection : open) {
      try {
        sessions.add(shared.watcher().sessionOf(connection));
      } catch (DbwException e) {
        // It is closed, or the dialect cannot tell. Either way it holds no known transaction.
      }
    }
    writers.setSessions(sessions);
  }

  /**
   * Runs a dynamic test of this factory with its own changes, connection, filter and undo. They
   * take turns, since all of them reach their changes through the factory's {@link TestChanges}.
   */
  void runDynamicTest(Invocation<Void> invocation, ExtensionContext context) throws Throwable {
    synchronized (dynamicTestLock) {
      facts.moveTo(context);
      StoreResource dynamicTest = beginDynamicTest();
      try (dynamicTest) {
        try {
          startOver();
          invocation.proceed();
        } catch (Throwable failure) {
          addChangesTo(failure);
          throw failure;
        }
      }
    }
  }

  private synchronized StoreResource beginDynamicTest() {
    moveToThisThread();
    TestWriters.Filter factoryFilter = writers.filter();
    TestConnections factoryConnections = connections;
    TestUndo dynamicUndo = undo == null ? null : undo.pause();
    connections = new TestConnections(shared.watcher(), shared.database(), factoryConnections);
    return () -> {
      synchronized (this) {
        try {
          end(dynamicUndo);
        } finally {
          writers.setFilter(factoryFilter);
          connections = factoryConnections;
          capture = shared.watcher().start();
          if (undo != null) {
            undo.resume();
          }
        }
      }
    };
  }

  /** Adds the test's changes to its failure, unless that shows them already. */
  synchronized void addChangesTo(Throwable failure) {
    if (!closed && !(failure instanceof TestAbortedException) && !Diff.isShownBy(failure)) {
      failure.addSuppressed(Diff.asException(describe()));
    }
  }

  /** A failed transaction cannot be read, but what was committed can. */
  private String describe() {
    try {
      return Diff.of(read().changes());
    } catch (RuntimeException e) {
      try {
        return "The open transaction cannot be read. "
            + Diff.of(writers.share(capture.changes()).own());
      } catch (RuntimeException also) {
        return "The changes cannot be read: " + also.getMessage();
      }
    }
  }

  /** Ends a test that has done nothing yet. */
  void discard() {
    closed = true;
    facts.close();
    run.remove(this);
  }

  /** Closes it while its data source is still open. A failure waits for JUnit's own call. */
  synchronized void endEarly() {
    try {
      close();
    } catch (AssertionError e) {
      earlyFailure = e;
    }
  }

  @Override
  public synchronized void close() {
    if (earlyFailure != null) {
      throw earlyFailure;
    } else if (!closed) {
      try {
        writers.setSessions(Set.of());
        end(undo);
      } finally {
        discard();
      }
    }
  }

  private void end(@Nullable TestUndo toApply) {
    try {
      connections.close();
      if (toApply != null) {
        toApply.apply();
      }
    } catch (DbwException e) {
      // JUnit passes on an error from a store, and hides an exception behind words of its own.
      throw new AssertionError("After the test: " + e.getMessage(), e);
    }
  }
}

package com.dbw.test;

import com.dbw.Baseline;
import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.internal.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.LoggerFactory;

/**
 * Takes back what one test has committed, in all tables, and winds the sequences back. A test
 * factory pauses it during each of its dynamic tests, which have their own. Not thread-safe.
 */
final class TestUndo {
  private final Watcher watcher;
  private final TestWriters writers;
  private final Deque<Changes> newestFirst = new ArrayDeque<>();
  private final DatabaseBaseline database;
  private final Baseline baseline;
  private Capture capture;

  /** The watcher must watch all tables, and the capture must just have begun. */
  TestUndo(Watcher watcher, DatabaseBaseline database, TestWriters writers, Capture capture) {
    this.database = database;
    this.baseline = capture.baseline();
    this.watcher = watcher;
    this.writers = writers;
    this.capture = capture;
  }

  /** Sets the changes so far aside, and returns the undo for what follows until {@link #resume}. */
  TestUndo pause() {
    newestFirst.push(capture.changes());
    return new TestUndo(watcher, database, writers, watcher.start());
  }

  void resume() {
    capture = watcher.start();
  }

  void apply() {
    newestFirst.push(capture.changes());
    newestFirst.forEach(this::apply);
    // A neighbour may still hold a drawn value. The end of the run winds back what is left.
    if (!writers.isOverlapped()) {
      baseline.windBackSequences(database.keptSequences());
    }
  }

  private void apply(Changes all) {
    TestWriters.Share share = writers.share(all);
    try {
      watcher.undoRows(writers.requireUndoable(all, share));
    } catch (UndoRefusedException e) {
      e.addSuppressed(Diff.asException(Diff.of(all)));
      throw e;
    }
    for (Notice notice : all.notices()) {
      if (notice.kind() != Notice.Kind.STATUS) {
        LoggerFactory.getLogger(DbwExtension.class)
            .warn("Undo leaves the schema as the test left it. {}", notice);
      }
    }
    long found = all.operations().stream().filter(Operation::found).count();
    if (found > 0) {
      LoggerFactory.getLogger(DbwExtension.class)
          .warn("Undo leaves {} that dbw found in new tables.", Words.count(found, "row"));
    }
    Changes doubtful = TestWriters.withoutFoundRows(all, share.doubtful());
    if (doubtful.needsUndo()) {
      DbwException left =
          new DbwException("Not all was taken back: " + TestWriters.explainDoubtful(doubtful));
      left.addSuppressed(Diff.asException(Diff.of(doubtful)));
      throw left;
    }
  }
}

package com.dbw.test;

import com.dbw.Baseline;
import com.dbw.Baseline.Leftovers;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Summary;
import com.dbw.Watcher;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * One database as a run found it, for the tests that undo. While tests run, a baseline is stored in
 * the database for {@link KilledRun}. Thread-safe.
 */
final class DatabaseBaseline {
  private static final int MOST_NOTICES = 10;

  private final Watcher watcher;
  private final Set<String> keptSequences = new LinkedHashSet<>();
  private final Baseline first;
  private @Nullable Baseline stored;
  private int holders;

  /** The watcher must watch all tables. */
  DatabaseBaseline(Watcher watcher) {
    this.watcher = watcher;
    this.first = watcher.start().baseline();
  }

  Watcher watcher() {
    return watcher;
  }

  /** Adds sequences that no test may wind back, whichever extension it has. */
  synchronized void keep(List<String> sequences) {
    keptSequences.addAll(sequences);
  }

  synchronized List<String> keptSequences() {
    return List.copyOf(keptSequences);
  }

  /**
   * Has a baseline stored until the result is closed. It is not stored for the whole run, since a
   * test class may close the last pool, and the next run would take this one for killed.
   */
  synchronized StoreResource hold(Watcher through) {
    if (stored == null) {
      Baseline now = through.start().baseline();
      now.store();
      stored = now;
    }
    holders++;
    return this::release;
  }

  private synchronized void release() {
    if (--holders == 0) {
      forget();
    }
  }

  private void forget() {
    Baseline held = stored;
    stored = null;
    try {
      if (held != null) {
        held.forget();
      }
    } catch (DbwException e) {
      // Usual when the tests have stopped their server.
      LoggerFactory.getLogger(DbwExtension.class).debug("Cannot delete the baseline", e);
    }
  }

  /** Winds back what the tests could not, and returns a line for each thing that is left. */
  synchronized List<String> end() {
    forget();
    List<String> lines = new ArrayList<>();
    Leftovers left = first.leftovers(anyone -> true);
    Summary rows = left.rows();
    rows.counts().keySet().forEach(table -> lines.add(table + ": " + rows.describe(table)));
    if (rows.total() > 0) {
      lines.add("These rows were written by " + KilledRun.names(left.writers()) + ".");
    }
    // Each context that Hibernate's create-drop starts gives the same notices again.
    List<String> notices = left.notices().stream().map(Notice::message).distinct().toList();
    notices.stream().limit(MOST_NOTICES).forEach(lines::add);
    if (notices.size() > MOST_NOTICES) {
      lines.add("And %d more schema changes or gaps.".formatted(notices.size() - MOST_NOTICES));
    }
    first
        .windBackSequences(keptSequences())
        .forEach(
            (name, reason) ->
                lines.add("The sequence %s is not wound back: %s.".formatted(name, reason)));
    return lines;
  }
}

package com.dbw.internal.provision;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides when a running watch looks for new tables and missing triggers. */
public final class TableScanner {
  private static final Duration SHORTEST_PAUSE = Duration.ofMillis(50);
  private static final Duration PAUSE_WHEN_BLOCKED = Duration.ofMillis(400);

  /** After a look, dbw pauses this many times as long, so a large catalog is read less often. */
  private static final int PAUSE_FACTOR = 50;

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

  /**
   * A migration's GRANT fails with "tuple concurrently updated" if dbw creates a trigger on that
   * table just then. So dbw acts only when two looks in a row find the same catalog, or after this
   * long.
   */
  private static final Duration LONGEST_WAIT_FOR_QUIET = Duration.ofSeconds(2);

  private final Database database;
  private final Provisioner provisioner;
  private final Set<String> reportedBlockers = new HashSet<>();
  private boolean due;
  private long pausedUntil = System.nanoTime();
  private @Nullable String lastFingerprint;
  private long unsettledSince;

  public TableScanner(Database database, Provisioner provisioner) {
    this.database = database;
    this.provisioner = provisioner;
  }

  /** Notes that the database may have changed. */
  public void markDue() {
    due = true;
  }

  /** Shortens a wait so that a look that is due comes soon. */
  public Duration limit(Duration wait) {
    Duration pause = Duration.ofNanos(Math.max(0, pausedUntil - System.nanoTime()));
    return due && pause.compareTo(wait) < 0 ? pause : wait;
  }

  /** Looks, if that is due and the last look was long enough ago. */
  public void lookIfDue() {
    long start = System.nanoTime();
    if (!due || start - pausedUntil < 0) {
      return;
    }
    provisioner.storeSchemaChanges();
    String fingerprint = provisioner.fingerprint();
    long now = System.nanoTime();
    pausedUntil =
        now
            + Math.max(
                SHORTEST_PAUSE.toNanos(),
                Math.min((now - start) * PAUSE_FACTOR, LONGEST_PAUSE.toNanos()));
    due = !provisioner.isSettled(fingerprint);
    if (!due || lastFingerprint == null) {
      unsettledSince = now;
    }
    boolean quiet =
        fingerprint.equals(lastFingerprint)
            || now - unsettledSince > LONGEST_WAIT_FOR_QUIET.toNanos();
    lastFingerprint = due ? fingerprint : null;
    if (due && quiet) {
      provisioner.apply(null, false);
      if (!provisioner.blocked().isEmpty()) {
        pausedUntil = System.nanoTime() + PAUSE_WHEN_BLOCKED.toNanos();
      }
    }
  }

  /** Looks at once, and does what is needed. */
  public void lookNow() {
    if (!provisioner.isSettled(provisioner.fingerprint())) {
      provisioner.apply(null, false);
    }
  }

  /** Returns what the user has not been reportedBlockers yet. */
  public List<Notice> takeNotices() {
    List<Notice> notices = new ArrayList<>(provisioner.takeNotices());
    List<String> blockers =
        provisioner.blocked().stream().map(DatabaseException::getMessage).toList();
    reportedBlockers.retainAll(blockers);
    for (String blocker : blockers) {
      if (reportedBlockers.add(blocker)) {
        notices.add(
            Notice.now(
                database,
                Notice.Cause.TABLE_LOCKED,
                null,
                blocker + " dbw goes on with the other tables."));
      }
    }
    return notices;
  }
}

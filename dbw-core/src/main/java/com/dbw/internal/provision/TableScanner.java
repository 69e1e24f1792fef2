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
  private static final Duration SHORTEST_REST = Duration.ofMillis(50);
  private static final Duration BLOCKED_REST = Duration.ofMillis(400);

  /** A look may take one part in this many of the time, however many tables there are. */
  private static final int SHARE = 50;

  /** A migration's GRANT fails if it meets a CREATE TRIGGER, so dbw waits this long for a lull. */
  private static final Duration LONGEST_LULL_WAIT = Duration.ofSeconds(2);

  private final Database database;
  private final Provisioner provisioning;
  private final Set<String> told = new HashSet<>();
  private boolean due;
  private long restUntil = System.nanoTime();
  private @Nullable String lastSeen;
  private long unsettledSince;

  public TableScanner(Database database, Provisioner provisioning) {
    this.database = database;
    this.provisioning = provisioning;
  }

  /** Notes that the database may have changed. */
  public void markDue() {
    due = true;
  }

  /** Shortens a wait so that a look that is due comes soon. */
  public Duration limit(Duration wait) {
    Duration rest = Duration.ofNanos(Math.max(0, restUntil - System.nanoTime()));
    return due && rest.compareTo(wait) < 0 ? rest : wait;
  }

  /** Looks, if that is due and the last look was long enough ago. */
  public void lookIfDue() {
    long start = System.nanoTime();
    if (!due || start - restUntil < 0) {
      return;
    }
    String fingerprint = provisioning.fingerprint();
    long now = System.nanoTime();
    restUntil =
        now + Math.max(SHORTEST_REST.toNanos(), Math.min((now - start) * SHARE, 1_000_000_000));
    due = !provisioning.isSettled(fingerprint);
    if (!due || lastSeen == null) {
      unsettledSince = now;
    }
    boolean lull =
        fingerprint.equals(lastSeen) || now - unsettledSince > LONGEST_LULL_WAIT.toNanos();
    lastSeen = due ? fingerprint : null;
    if (due && lull) {
      provisioning.apply(null, false);
      if (!provisioning.blocked().isEmpty()) {
        restUntil = System.nanoTime() + BLOCKED_REST.toNanos();
      }
    }
  }

  /** Looks at once, and does what is needed. */
  public void lookNow() {
    if (!provisioning.isSettled(provisioning.fingerprint())) {
      provisioning.apply(null, false);
    }
  }

  /** Returns what the user has not been told yet. */
  public List<Notice> takeNotices() {
    List<Notice> notices = new ArrayList<>(provisioning.takeNotices());
    List<String> blockers =
        provisioning.blocked().stream().map(DatabaseException::getMessage).toList();
    told.retainAll(blockers);
    for (String blocker : blockers) {
      if (told.add(blocker)) {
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

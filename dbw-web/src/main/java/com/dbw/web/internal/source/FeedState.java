package com.dbw.web.internal.source;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.render.Labels;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What the live feed has told of one database. Requests wait here for more. Thread-safe. */
public final class FeedState {
  private final Database database;
  private long version;
  private long revision;
  private long transactions;
  private String trouble = "";

  FeedState(Database database) {
    this.database = database;
  }

  public Database database() {
    return database;
  }

  /** Returns a number that grows with every event. */
  public synchronized long version() {
    return version;
  }

  /** Returns a number that grows whenever more has changed than a new transaction. */
  public synchronized long revision() {
    return revision;
  }

  /** Returns how many transactions have ended since the start. */
  public synchronized long transactions() {
    return transactions;
  }

  /** Returns why changes are not arriving, or nothing. */
  public synchronized String trouble() {
    return trouble;
  }

  /** Waits until the {@link #version} is another, or for some time. */
  public synchronized void await(long seen, Duration longest) throws InterruptedException {
    long end = System.nanoTime() + longest.toNanos();
    while (version == seen && end - System.nanoTime() > 0) {
      TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
    }
  }

  synchronized void changed() {
    version++;
    notifyAll();
  }

  synchronized void endTransaction() {
    transactions++;
    changed();
  }

  synchronized void revise() {
    revision++;
    changed();
  }

  synchronized void notice(Notice notice) {
    switch (notice.cause()) {
      case RETRYING, SOURCE_INTERRUPTED -> trouble = Labels.of(notice);
      case RESUMED -> trouble = "";
      default -> {
        if (notice.kind() == Notice.Kind.STATUS) {
          return;
        }
      }
    }
    revise();
  }

  /** Forgets a trouble, since changes are arriving. */
  synchronized void arriving() {
    if (!trouble.isEmpty()) {
      trouble = "";
      revision++;
    }
    changed();
  }
}

package com.dbw.watch;

import com.dbw.Notice;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Puts triggers on new tables in the background, while nothing reads the changes. */
final class Vigil implements AutoCloseable {
  private static final Duration STEP = Duration.ofMillis(50);

  private final WatchedDatabase database;
  private final Thread thread = new Thread(this::keep, "dbw-upkeep");
  private volatile boolean over;

  /** Starts at once. Its {@link Notice}s wait for the next reading. */
  Vigil(WatchedDatabase database) {
    this.database = database;
    thread.setDaemon(true);
    thread.start();
  }

  private void keep() {
    while (!over) {
      try {
        database.upkeep().markDue();
        database.upkeep().lookIfDue();
      } catch (DatabaseException e) {
        LoggerFactory.getLogger(Vigil.class).debug("The reading that follows will report this", e);
      }
      Patience.pause(STEP);
    }
  }

  @Override
  public void close() {
    over = true;
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw Patience.interrupted(e);
    }
  }
}

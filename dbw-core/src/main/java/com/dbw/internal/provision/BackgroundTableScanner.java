package com.dbw.internal.provision;

import com.dbw.Notice;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import java.time.Duration;
import org.slf4j.LoggerFactory;

/** Puts triggers on new tables in the background, while nothing reads the changes. */
public final class BackgroundTableScanner implements AutoCloseable {
  private static final Duration STEP = Duration.ofMillis(50);

  private final TableScanner scanner;
  private final Thread thread = new Thread(this::scan, "dbw-table-scanner");
  private volatile boolean closed;

  /** Starts at once. Its {@link Notice}s wait for the next reading. */
  public BackgroundTableScanner(TableScanner scanner) {
    this.scanner = scanner;
    thread.setDaemon(true);
    thread.start();
  }

  private void scan() {
    while (!closed) {
      try {
        scanner.markDue();
        scanner.lookIfDue();
      } catch (DatabaseException e) {
        LoggerFactory.getLogger(BackgroundTableScanner.class)
            .debug("The reading that follows will report this", e);
      }
      RetryPolicy.pause(STEP);
    }
  }

  @Override
  public void close() {
    closed = true;
    try {
      thread.join();
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    }
  }
}

package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.spi.EventTable.Entry;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stores a backlog two batches at a time, on two connections, since one keeps a single core of the
 * server busy. The second commits only after the first. This is only for speed: whatever goes
 * wrong, the writer stores the batches its usual way, which deals with the cause.
 */
final class ParallelWriter implements AutoCloseable {
  /**
   * Batches to let pass after a failure. It grows, since the cause may last: a pool of one, say.
   */
  private static final long FIRST_BACKOFF = 16;

  private final Destination first;
  private final Progress progress;
  private final ExecutorService executor = Executors.newSingleThreadExecutor();
  private @Nullable Destination second;
  private long backoff;
  private long nextBackoff = FIRST_BACKOFF;

  ParallelWriter(Destination first, Progress progress) {
    this.progress = progress;
    this.first = first;
  }

  /** Tells whether to try the next batch and the one after it. Asked once for each. */
  boolean isWorthTrying() {
    backoff = Math.max(0, backoff - 1);
    return backoff == 0;
  }

  /** Returns how many of the two batches are known to be stored, counting from the earlier. */
  int store(List<Entry> earlier, List<Entry> later) {
    if (second == null) {
      second = first.onNewConnection();
    }
    Destination other = second;
    CompletableFuture<Boolean> earlierStored = new CompletableFuture<>();
    CompletableFuture<Boolean> laterStored =
        CompletableFuture.supplyAsync(() -> attempt(other, later, earlierStored::join), executor);
    try {
      earlierStored.complete(attempt(first, earlier, () -> true));
    } finally {
      earlierStored.complete(false);
    }
    int stored = laterStored.join() ? 2 : earlierStored.join() ? 1 : 0;
    backoff = stored == 2 ? 0 : nextBackoff;
    nextBackoff = stored == 2 ? FIRST_BACKOFF : nextBackoff * 4;
    return stored;
  }

  private boolean attempt(Destination to, List<Entry> events, BooleanSupplier mayCommit) {
    try {
      return to.call(
          table -> table.appendConcurrently(events, progress.watermarks(events), mayCommit));
    } catch (DbwException e) {
      LoggerFactory.getLogger(ParallelWriter.class).debug("Going on with one batch at a time", e);
      return false;
    }
  }

  @Override
  public void close() {
    executor.shutdown();
    if (second != null) {
      second.close();
    }
  }
}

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
 * Works off a backlog two batches at a time, on two connections, since one keeps a single core of
 * the server busy. The second commits only after the first. This is only a shortcut: whatever goes
 * wrong, the writer stores the batches its usual way, which deals with the cause.
 */
final class Tandem implements AutoCloseable {
  /** In batches. It grows with each failure, whose cause may last: a pool of one, say. */
  private static final long FIRST_REST = 16;

  private final Destination first;
  private final ExecutorService partner = Executors.newSingleThreadExecutor();
  private @Nullable Destination second;
  private long rest;
  private long nextRest = FIRST_REST;

  Tandem(Destination first) {
    this.first = first;
  }

  /** Tells whether to try the next batch and its follower. Asked once for each. */
  boolean isWorthTrying() {
    rest = Math.max(0, rest - 1);
    return rest == 0;
  }

  /** Returns how many of the two batches are known to be stored, counting from the earlier. */
  int store(List<Entry> earlier, List<Entry> later) {
    if (second == null) {
      second = first.twin();
    }
    Destination other = second;
    CompletableFuture<Boolean> earlierStored = new CompletableFuture<>();
    CompletableFuture<Boolean> laterStored =
        CompletableFuture.supplyAsync(() -> attempt(other, later, earlierStored::join), partner);
    try {
      earlierStored.complete(attempt(first, earlier, () -> true));
    } finally {
      earlierStored.complete(false);
    }
    int stored = laterStored.join() ? 2 : earlierStored.join() ? 1 : 0;
    rest = stored == 2 ? 0 : nextRest;
    nextRest = stored == 2 ? FIRST_REST : nextRest * 4;
    return stored;
  }

  private static boolean attempt(Destination to, List<Entry> events, BooleanSupplier mayCommit) {
    try {
      return to.call(table -> table.appendBeside(events, mayCommit));
    } catch (DbwException e) {
      LoggerFactory.getLogger(Tandem.class).debug("Going on with one batch at a time", e);
      return false;
    }
  }

  @Override
  public void close() {
    partner.shutdown();
    if (second != null) {
      second.close();
    }
  }
}

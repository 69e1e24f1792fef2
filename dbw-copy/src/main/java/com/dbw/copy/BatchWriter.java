package com.dbw.copy;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Refusal;
import com.dbw.spi.EventTable.Reject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/** Stores the batches strictly in order, and each reader's checkpoint after its events. */
final class BatchWriter {
  /** Under a backlog, a checkpoint after each batch would double the commits. */
  private static final Duration CHECKPOINT_INTERVAL = Duration.ofSeconds(1);

  private final CopyContext context;
  private final Destination destination;
  private final BatchQueue batches;
  private final Progress progress;
  private final CopySettings settings;
  private final String origin;
  private final Retries retries;
  private final Map<String, Progress.Position> unsaved = new HashMap<>();
  private final List<Runnable> callbacks = new ArrayList<>();
  private long lastSave = System.nanoTime();
  private long stored;
  private long repeated;
  private long rejected;
  private long gaps;

  /** The origin names the input in the position of a reject. */
  BatchWriter(CopyContext context, String origin) {
    this.context = context;
    this.destination = context.destination();
    this.batches = context.batches();
    this.progress = context.progress();
    this.settings = context.settings();
    this.origin = origin;
    this.retries = new Retries(settings);
  }

  Copy.Result run() {
    try (ParallelWriter parallel = new ParallelWriter(destination, progress)) {
      for (Batch batch = batches.take(); batch != null; batch = batches.take()) {
        Batch next =
            batch.hasOnlyEvents() && parallel.isWorthTrying() ? batches.takeBacklog() : null;
        int done = next == null ? 0 : parallel.store(batch.events, next.events);
        finish(batch, done >= 1);
        if (next != null) {
          finish(next, done == 2);
        }
        if (!batches.hasBacklog() || System.nanoTime() - lastSave > CHECKPOINT_INTERVAL.toNanos()) {
          saveCheckpoints();
        }
      }
    } catch (InterruptedException | CancellationException e) {
      Thread.currentThread().interrupt();
    }
    Throwable failure = batches.failure();
    if (failure instanceof Error error) {
      throw error;
    } else if (failure != null) {
      throw (RuntimeException) failure;
    }
    return new Copy.Result(stored, repeated + context.skipped(), rejected, gaps);
  }

  private void finish(Batch batch, boolean isStored) {
    if (isStored) {
      stored += batch.events.size();
      progress.committed(batch.events);
    } else {
      reject(batch.rejects);
      for (Batch.Gap gap : batch.gaps) {
        boolean isNew = retrying(table -> table.keep(List.of(gap.reject()))) > 0;
        gaps += isNew || !gap.mayRepeat() ? 1 : 0;
      }
      store(batch.events);
    }
    unsaved.putAll(batch.positions);
    callbacks.addAll(batch.callbacks);
  }

  /** The callbacks come second, since they may delete the history up to a checkpoint. */
  private void saveCheckpoints() {
    if (!unsaved.isEmpty()) {
      retrying(
          table -> {
            unsaved.values().forEach(position -> progress.save(table, position));
            return true;
          });
      unsaved.clear();
    }
    callbacks.forEach(Runnable::run);
    callbacks.clear();
    lastSave = System.nanoTime();
  }

  /** Halves a batch that is refused until the events at fault stand alone. */
  private void store(List<Entry> events) {
    if (events.isEmpty()) {
      return;
    }
    try {
      int fresh = retrying(table -> table.append(events, progress.watermarks(events)));
      progress.committed(events);
      stored += fresh;
      repeated += events.size() - fresh;
    } catch (Refusal refusal) {
      if (events.size() > 1) {
        store(events.subList(0, events.size() / 2));
        store(events.subList(events.size() / 2, events.size()));
      } else {
        Entry event = events.get(0);
        String reason = String.valueOf(refusal.getMessage());
        reject(List.of(new Reject(position(event), reason, EventLine.write(event))));
      }
    }
  }

  private String position(Entry event) {
    String key = "source %.200s, psn %d".formatted(event.source(), event.psn());
    return event.line() == 0 ? key : "%s, line %d (%s)".formatted(origin, event.line(), key);
  }

  private void reject(List<Reject> rejects) {
    // Told first, so that it is known even if it cannot be kept.
    for (Reject reject : rejects) {
      settings
          .messages()
          .accept(
              "%s: Not copied, since %s. It goes to %s."
                  .formatted(
                      reject.position(), reject.reason(), destination.table().rejectsName()));
    }
    if (!rejects.isEmpty()) {
      retrying(table -> table.keep(rejects));
    }
    rejected += rejects.size();
  }

  private <T> T retrying(Function<EventTable, T> work) {
    while (true) {
      try {
        T result = destination.call(work);
        retries.end();
        return result;
      } catch (DatabaseException e) {
        if (!retries.mayPass(e) || batches.isStopped()) {
          throw e;
        }
        retries.awaitRetry(e);
      }
    }
  }
}

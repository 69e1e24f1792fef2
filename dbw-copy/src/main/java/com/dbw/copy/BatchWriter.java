package com.dbw.copy;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Refusal;
import com.dbw.spi.EventTable.Reject;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.LongSupplier;

/**
 * Stores the batches, strictly in order. So whenever the process dies, nothing before a source's
 * highest psn is missing, and that is all the state a copy needs.
 */
final class BatchWriter {
  private final Destination destination;
  private final Batches batches;
  private final Settings settings;
  private final String origin;
  private final Outage outage;
  private final Watermarks watermarks = new Watermarks();
  private long stored;
  private long repeated;
  private long rejected;
  private long gaps;

  /** The origin names the input in the position of a reject. */
  BatchWriter(Destination destination, Batches batches, Settings settings, String origin) {
    this.destination = destination;
    this.batches = batches;
    this.settings = settings;
    this.origin = origin;
    this.outage = new Outage(settings);
  }

  Copy.Result run(LongSupplier skippedByReaders) {
    try (Tandem tandem = new Tandem(destination)) {
      for (Batch batch = batches.take(); batch != null; batch = batches.take()) {
        Batch next = batch.hasOnlyEvents() && tandem.isWorthTrying() ? batches.takeBacklog() : null;
        int done = next == null ? 0 : storeBoth(tandem, batch, next);
        finish(batch, done >= 1);
        if (next != null) {
          finish(next, done == 2);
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
    return new Copy.Result(stored, repeated + skippedByReaders.getAsLong(), rejected, gaps);
  }

  private int storeBoth(Tandem tandem, Batch earlier, Batch later) {
    persistently(table -> true); // for its look at the watermarks
    return tandem.store(earlier.events, later.events);
  }

  private void finish(Batch batch, boolean isStored) {
    if (isStored) {
      stored += batch.events.size();
      watermarks.raise(batch.events);
    } else {
      reject(batch.rejects);
      keep(batch.gaps);
      gaps += batch.gaps.size();
      store(batch.events);
    }
    batch.receipts.forEach(Runnable::run);
  }

  /** Halves a batch that is refused until the events at fault stand alone. */
  private void store(List<Entry> events) {
    if (events.isEmpty()) {
      return;
    }
    try {
      int fresh = persistently(table -> table.append(events));
      watermarks.raise(events);
      stored += fresh;
      repeated += events.size() - fresh;
    } catch (Refusal refusal) {
      if (events.size() > 1) {
        store(events.subList(0, events.size() / 2));
        store(events.subList(events.size() / 2, events.size()));
      } else {
        Entry event = events.get(0);
        String reason = "the database refuses it: " + refusal.getMessage();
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
    keep(rejects);
    rejected += rejects.size();
  }

  private void keep(List<Reject> rejects) {
    if (!rejects.isEmpty()) {
      persistently(
          table -> {
            table.keep(rejects);
            return true;
          });
    }
  }

  private <T> T persistently(Function<EventTable, T> work) {
    while (true) {
      try {
        T result =
            destination.call(
                table -> {
                  watermarks.check(table);
                  return work.apply(table);
                });
        outage.end();
        return result;
      } catch (DatabaseException e) {
        if (!Outage.mayPass(e) || batches.isStopped()) {
          throw e;
        }
        outage.endure(e);
      }
    }
  }
}

package com.dbw.internal.pipeline;

import com.dbw.Database;
import com.dbw.Feed;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Carries the events of several sources to one output, merged by time. Each source keeps its own
 * order and its transactions stay whole. A feed runs once.
 */
public final class Pipeline implements Feed {
  /** How long a change waits for an earlier one that another source is about to report. */
  private static final Duration HOLD_BACK = Duration.ofMillis(25);

  /** How long a source that has promised more may keep the others waiting. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final Semaphore news = new Semaphore(0);
  private final List<SourceReader> lanes;
  private volatile boolean stopped;

  /** The lane whose transaction is open. */
  private @Nullable SourceReader speaking;

  /**
   * A source, and the lens for its events.
   *
   * @param live the database of a source that may not end, to name it if it fails
   */
  public record Input(AuditSource source, EventFilter lens, @Nullable Database live) {
    public Input(AuditSource source, EventFilter lens) {
      this(source, lens, null);
    }
  }

  /** Makes a feed that polls each source at least once per interval. */
  public Pipeline(List<Input> inputs, Duration interval) {
    this.lanes =
        inputs.stream().map(input -> new SourceReader(input, interval, news::release)).toList();
  }

  /** Reads one source to its end on the calling thread, where starting a reader would not pay. */
  public static void drain(Input input, Output output) {
    TransactionDelimiter delivery = new TransactionDelimiter(output);
    Batch batch;
    do {
      batch = input.source.poll(Duration.ZERO);
      input.lens.apply(batch.events()).forEach(delivery::deliver);
    } while (batch.state() != State.ENDED);
    delivery.endTransaction();
    output.finish();
  }

  @Override
  public void run(Output output) {
    lanes.forEach(SourceReader::start);
    TransactionDelimiter delivery = new TransactionDelimiter(output);
    try {
      merge(delivery, output);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      lanes.forEach(SourceReader::stop);
    }
    if (speaking != null && hasMore(speaking, delivery)) {
      delivery.breakOff();
    }
    delivery.endTransaction();
    for (SourceReader lane : lanes) {
      Throwable failure = lane.failure();
      if (failure != null) {
        output.flush();
        if (failure instanceof Error error) {
          throw error;
        }
        throw (RuntimeException) failure;
      }
    }
    output.finish();
  }

  @Override
  public void stop() {
    stopped = true;
    news.release();
  }

  @Override
  public void awaitIdle() throws InterruptedException {
    for (SourceReader reader : lanes) {
      reader.join();
    }
  }

  private void merge(TransactionDelimiter delivery, Output output) throws InterruptedException {
    while (!stopped) {
      for (SourceReader lane : lanes) {
        while (lane.refill() && !lane.hasEvent()) {
          if (lane == speaking && lane.failure() != null) {
            delivery.breakOff();
          } else if (lane == speaking && lane.state() != State.MID_TRANSACTION) {
            delivery.endTransaction();
            output.flush();
          }
          if (lanes.stream().anyMatch(other -> other.state() != State.ENDED)) {
            lane.farewell().ifPresent(delivery::deliver);
          }
          lane.acknowledge();
        }
      }
      if (speaking != null && !goesOn(speaking, delivery)) {
        delivery.endTransaction();
        speaking = null;
      }
      SourceReader lane = speaking != null ? speaking : earliest();
      if (lane != null && lane.hasEvent()) {
        speaking = lane;
        deliverTransaction(lane, delivery, output);
      } else if (lanes.stream().allMatch(each -> !each.hasEvent() && each.state() == State.ENDED)) {
        return;
      } else {
        output.flush();
        boolean holding = lanes.stream().anyMatch(SourceReader::hasEvent);
        if (news.tryAcquire(holding ? 5 : 1000, TimeUnit.MILLISECONDS)) {
          news.drainPermits();
        }
      }
    }
  }

  private static boolean hasMore(SourceReader lane, TransactionDelimiter delivery) {
    Operation next = lane.nextOperation();
    return next == null ? lane.state() == State.MID_TRANSACTION : delivery.continues(next);
  }

  private boolean goesOn(SourceReader lane, TransactionDelimiter delivery) {
    if (lane.hasEvent()) {
      return delivery.isOpen()
          && (!(lane.peek() instanceof Operation) || delivery.continues(lane.peek()));
    }
    return delivery.isOpen()
        && lane.state() == State.MID_TRANSACTION
        && (lanes.size() == 1 || lane.age().compareTo(PATIENCE) < 0);
  }

  /** Returns the lane with the earliest event, unless another lane may soon have an earlier one. */
  private @Nullable SourceReader earliest() {
    SourceReader earliest = null;
    for (SourceReader lane : lanes) {
      if (lane.hasEvent() && (earliest == null || lane.time().isBefore(earliest.time()))) {
        earliest = lane;
      }
    }
    for (SourceReader lane : lanes) {
      if (earliest != null && !lane.hasEvent() && isWorthWaitingFor(lane, earliest)) {
        return null;
      }
    }
    return earliest;
  }

  private static boolean isWorthWaitingFor(SourceReader silent, SourceReader ready) {
    return switch (silent.state()) {
      case MID_TRANSACTION, MORE -> silent.age().compareTo(PATIENCE) < 0;
      case WAITING -> ready.age().compareTo(HOLD_BACK) < 0;
      case ENDED -> false;
    };
  }

  private static void deliverTransaction(
      SourceReader lane, TransactionDelimiter delivery, Output output) {
    do {
      delivery.deliver(lane.take());
    } while (lane.hasEvent() && delivery.continues(lane.peek()));
    if (!lane.hasEvent()) {
      if (lane.state() != State.MID_TRANSACTION) {
        delivery.endTransaction();
      }
      output.flush();
      lane.acknowledge();
    }
  }
}

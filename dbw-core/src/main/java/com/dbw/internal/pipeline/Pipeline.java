package com.dbw.internal.pipeline;

import com.dbw.Database;
import com.dbw.Feed;
import com.dbw.Notice;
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
 * order and its transactions stay whole. A pipeline runs once.
 */
public final class Pipeline implements Feed {
  /** How long a change waits for an earlier one that another source is about to report. */
  private static final Duration HOLD_BACK = Duration.ofMillis(25);

  /**
   * How long other sources' events wait for a source whose last batch said that more follows at
   * once. After that its open transaction is ended with a notice, and the rest comes later.
   */
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(5);

  private static final String STOPPED_INSIDE =
      "Stopped inside transaction %s. The rest of it is not shown.";

  /** Wakes the merge when a batch has arrived, or the pipeline is stopped. */
  private final Semaphore wakeUp = new Semaphore(0);

  private final List<SourceReader> readers;
  private final Duration stallTimeout;
  private volatile boolean stopped;

  /** The reader whose transaction is being delivered. */
  private @Nullable SourceReader active;

  /**
   * A source, and the filter for its events.
   *
   * @param live the database of a source that may not end, to name it if it fails
   */
  public record Input(AuditSource source, EventFilter filter, @Nullable Database live) {
    public Input(AuditSource source, EventFilter filter) {
      this(source, filter, null);
    }
  }

  /** Makes a pipeline that polls each source at least once per interval. */
  public Pipeline(List<Input> inputs, Duration interval) {
    this(inputs, interval, STALL_TIMEOUT);
  }

  Pipeline(List<Input> inputs, Duration interval, Duration stallTimeout) {
    this.stallTimeout = stallTimeout;
    this.readers =
        inputs.stream().map(input -> new SourceReader(input, interval, wakeUp::release)).toList();
  }

  /** Reads one source to its end on the calling thread, without a thread to read ahead. */
  public static void drain(Input input, Output output) {
    TransactionDelimiter delimiter = new TransactionDelimiter(output);
    Batch batch;
    do {
      batch = input.source.poll(Duration.ZERO);
      input.filter.apply(batch.events()).forEach(delimiter::deliver);
    } while (batch.state() != State.ENDED);
    delimiter.endTransaction();
    output.finish();
  }

  @Override
  public void run(Output output) {
    readers.forEach(SourceReader::start);
    TransactionDelimiter delimiter = new TransactionDelimiter(output);
    try {
      merge(delimiter, output);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      readers.forEach(SourceReader::stop);
    }
    if (active != null && isIncomplete(active, delimiter)) {
      delimiter.endEarly(Notice.Cause.SOURCE_INTERRUPTED, STOPPED_INSIDE);
    }
    delimiter.endTransaction();
    for (SourceReader reader : readers) {
      Throwable failure = reader.failure();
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
    wakeUp.release();
  }

  @Override
  public void awaitIdle() throws InterruptedException {
    for (SourceReader reader : readers) {
      reader.join();
    }
  }

  private void merge(TransactionDelimiter delimiter, Output output) throws InterruptedException {
    while (!stopped) {
      for (SourceReader reader : readers) {
        while (reader.nextBatch() && !reader.hasEvent()) {
          if (reader == active && reader.failure() != null) {
            delimiter.endEarly(Notice.Cause.SOURCE_INTERRUPTED, STOPPED_INSIDE);
          } else if (reader == active && reader.state() != State.MID_TRANSACTION) {
            delimiter.endTransaction();
            output.flush();
          }
          if (readers.stream().anyMatch(other -> other.state() != State.ENDED)) {
            reader.failureNotice().ifPresent(delimiter::deliver);
          }
          reader.acknowledge();
        }
      }
      if (active != null && !staysOpen(active, delimiter)) {
        if (!active.hasEvent() && active.state() == State.MID_TRANSACTION) {
          delimiter.endEarly(Notice.Cause.RETRYING, "Transaction %s is held up. Its rest follows.");
        }
        delimiter.endTransaction();
        active = null;
      }
      SourceReader reader = active != null ? active : earliest();
      if (reader != null && reader.hasEvent()) {
        active = reader;
        deliverTransaction(reader, delimiter, output);
      } else if (readers.stream()
          .allMatch(each -> !each.hasEvent() && each.state() == State.ENDED)) {
        return;
      } else {
        output.flush();
        boolean holding = readers.stream().anyMatch(SourceReader::hasEvent);
        if (wakeUp.tryAcquire(holding ? 5 : 1000, TimeUnit.MILLISECONDS)) {
          wakeUp.drainPermits();
        }
      }
    }
  }

  /** Tells whether a part of the open transaction has not been delivered. */
  private static boolean isIncomplete(SourceReader reader, TransactionDelimiter delimiter) {
    Operation next = reader.nextOperation();
    return next == null ? reader.state() == State.MID_TRANSACTION : delimiter.continues(next);
  }

  /** Tells whether the open transaction is to stay open for the next event of its reader. */
  private boolean staysOpen(SourceReader reader, TransactionDelimiter delimiter) {
    if (reader.hasEvent()) {
      return delimiter.isOpen()
          && (!(reader.peek() instanceof Operation) || delimiter.continues(reader.peek()));
    }
    return delimiter.isOpen()
        && reader.state() == State.MID_TRANSACTION
        && (readers.stream().noneMatch(SourceReader::hasEvent)
            || reader.batchAge().compareTo(stallTimeout) < 0);
  }

  /** Returns the reader with the earliest event, unless another may soon have an earlier one. */
  private @Nullable SourceReader earliest() {
    SourceReader earliest = null;
    for (SourceReader reader : readers) {
      if (reader.hasEvent() && (earliest == null || reader.time().isBefore(earliest.time()))) {
        earliest = reader;
      }
    }
    for (SourceReader reader : readers) {
      if (earliest != null && !reader.hasEvent() && isWorthWaitingFor(reader, earliest)) {
        return null;
      }
    }
    return earliest;
  }

  private boolean isWorthWaitingFor(SourceReader empty, SourceReader ready) {
    return switch (empty.state()) {
      case MID_TRANSACTION, MORE -> empty.batchAge().compareTo(stallTimeout) < 0;
      case WAITING -> ready.batchAge().compareTo(HOLD_BACK) < 0;
      case ENDED -> false;
    };
  }

  private static void deliverTransaction(
      SourceReader reader, TransactionDelimiter delimiter, Output output) {
    do {
      delimiter.deliver(reader.take());
    } while (reader.hasEvent() && delimiter.continues(reader.peek()));
    if (!reader.hasEvent()) {
      if (reader.state() != State.MID_TRANSACTION) {
        delimiter.endTransaction();
      }
      output.flush();
      reader.acknowledge();
    }
  }
}

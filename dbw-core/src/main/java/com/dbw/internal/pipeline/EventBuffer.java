package com.dbw.internal.pipeline;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.internal.undo.StepFile;
import com.dbw.spi.AuditSource;
import com.dbw.spi.Replay.Step;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the events of a source without history, so that they can be read many times. The rows wait
 * in a temporary file. Each operation gets its transaction's time, and no statement text.
 */
public final class EventBuffer implements AutoCloseable {
  private static final int BATCH = 500;

  private final StepFile spool = new StepFile();
  private final List<Mark> marks = new ArrayList<>();
  private @Nullable Transaction open;

  /** What comes before the step at an index: a notice, or the start of a transaction. */
  private record Mark(long index, Object what) {}

  /** Takes the next event. */
  public void add(Event event) {
    if (event instanceof Operation operation) {
      if (!operation.transaction().equals(open)) {
        open = operation.transaction();
        marks.add(new Mark(spool.size(), open));
      }
      spool.add(new Step(operation.no(), operation.table(), operation.before(), operation.after()));
    } else {
      marks.add(new Mark(spool.size(), event));
    }
  }

  /** Returns a source that reads the events from the start. Use one at a time. */
  public AuditSource play() {
    return new Playback();
  }

  @Override
  public void close() {
    spool.close();
  }

  private final class Playback implements AuditSource {
    private final Iterator<Step> steps = spool.iterator(false);
    private final Deque<Mark> ahead = new ArrayDeque<>(marks);
    private @Nullable Transaction transaction;
    private long index;

    @Override
    public Batch poll(Duration wait) {
      List<Event> events = new ArrayList<>();
      while (events.size() < BATCH) {
        while (!ahead.isEmpty() && ahead.getFirst().index == index) {
          Object what = ahead.removeFirst().what;
          if (what instanceof Notice notice) {
            events.add(notice);
          } else {
            transaction = (Transaction) what;
          }
        }
        if (!steps.hasNext()) {
          return new Batch(events, State.ENDED, index);
        }
        events.add(operation(steps.next(), Objects.requireNonNull(transaction)));
        index++;
      }
      return new Batch(events, State.MID_TRANSACTION, index);
    }

    private static Operation operation(Step step, Transaction in) {
      return new Operation(
          step.no(), in, in.at(), step.kind(), step.table(), step.from(), step.to(), null);
    }
  }
}

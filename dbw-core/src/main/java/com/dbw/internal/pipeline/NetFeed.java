package com.dbw.internal.pipeline;

import com.dbw.Event;
import com.dbw.Feed;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.internal.schema.NoticeMerger;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Shows the {@link NetEffect} of sources that end, one source after another. */
public final class NetFeed implements Feed {
  private final List<Part> parts;
  private volatile boolean stopped;
  private volatile CountDownLatch idle = new CountDownLatch(0);

  /**
   * One source.
   *
   * @param changes with whole rows, since masked ones cannot be told apart
   * @param columns masks and ignores the columns of the folded rows. It is null if the changes are
   *     net already, and are shown as they come
   */
  public record Part(Pipeline.Input changes, @Nullable EventFilter columns) {}

  public NetFeed(List<Part> parts) {
    this.parts = parts;
  }

  @Override
  public void run(Output output) {
    TransactionDelimiter shown = new TransactionDelimiter(output);
    idle = new CountDownLatch(1);
    try {
      for (Part part : parts) {
        if (part.columns == null) {
          read(part.changes, shown::deliver);
        } else {
          fold(part.changes, part.columns, shown);
        }
        shown.endTransaction();
      }
    } finally {
      idle.countDown();
    }
    output.finish();
  }

  @Override
  public void stop() {
    stopped = true;
  }

  @Override
  public void awaitIdle() throws InterruptedException {
    idle.await();
  }

  private void read(Pipeline.Input input, Consumer<Event> events) {
    for (State state = State.MORE; state != State.ENDED && !stopped; ) {
      Batch batch = input.source().poll(Duration.ZERO);
      input.filter().apply(batch.events()).forEach(events);
      state = batch.state();
    }
  }

  private void fold(Pipeline.Input changes, EventFilter columns, TransactionDelimiter shown) {
    // By the number of the operation before them, so that they keep their place among the rows.
    NavigableMap<Long, List<Event>> schemaChanges = new TreeMap<>();
    try (NetEffect effect = new NetEffect()) {
      List<Operation> read = effect.changes();
      read(
          changes,
          event -> {
            if (event instanceof Operation operation) {
              effect.add(operation);
            } else if (((Notice) event).kind() == Notice.Kind.SCHEMA) {
              long after = read.isEmpty() ? 0 : read.get(read.size() - 1).no();
              schemaChanges.computeIfAbsent(after, no -> new ArrayList<>()).add(event);
            } else {
              shown.deliver(event);
            }
          });
      for (Operation folded : effect) {
        if (stopped) {
          return;
        }
        showBefore(folded.no(), schemaChanges, shown);
        Optional.ofNullable(columns.apply(folded)).ifPresent(shown::deliver);
      }
      showBefore(Long.MAX_VALUE, schemaChanges, shown);
    }
  }

  private static void showBefore(
      long no, NavigableMap<Long, List<Event>> notices, TransactionDelimiter shown) {
    while (!notices.isEmpty() && notices.firstKey() < no) {
      NoticeMerger.merge(notices.pollFirstEntry().getValue()).forEach(shown::deliver);
    }
  }
}

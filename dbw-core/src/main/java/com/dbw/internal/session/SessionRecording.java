package com.dbw.internal.session;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Recording;
import com.dbw.Summary;
import com.dbw.Undo;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.internal.schema.NoticeMerger;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceRecording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** The recordings of a session's sources, shown as one. */
public final class SessionRecording implements Recording {
  private final List<SourceRecording> parts = new ArrayList<>();
  private final Supplier<SourceHistory> undoable;

  /** Starts now. The supplier gives the history of the first source, or says why it cannot undo. */
  public SessionRecording(List<ChangeSource> sources, Supplier<SourceHistory> undoable) {
    this.undoable = undoable;
    try {
      sources.forEach(source -> parts.add(source.record()));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  @Override
  public void end() {
    parts.forEach(SourceRecording::end);
  }

  @Override
  public Summary show(Output output) {
    Summary summary = new Summary();
    new Pipeline(parts.stream().map(part -> input(part, view -> view)).toList(), Duration.ZERO)
        .run(summary.counting(output));
    return summary;
  }

  @Override
  public Summary showNet(Output output) {
    Summary summary = new Summary();
    TransactionDelimiter shown = new TransactionDelimiter(summary.counting(output));
    for (SourceRecording part : parts) {
      if (part.isNet()) {
        drain(input(part, view -> view), shown::deliver, shown::deliver);
      } else {
        showNet(part, shown);
      }
      shown.endTransaction();
    }
    output.finish();
    return summary;
  }

  private static void showNet(SourceRecording part, TransactionDelimiter shown) {
    // The filters were applied to the changes. The folded rows only have their columns masked or
    // ignored.
    EventFilter columns = part.filter(View::unfiltered);
    // By the number of the operation before them, so that they keep their place among the rows.
    NavigableMap<Long, List<Event>> schemaChanges = new TreeMap<>();
    try (NetEffect effect = new NetEffect()) {
      List<Operation> read = effect.changes();
      drain(
          input(part, View::whole),
          effect::add,
          notice -> {
            if (notice.kind() == Notice.Kind.SCHEMA) {
              long after = read.isEmpty() ? 0 : read.get(read.size() - 1).no();
              schemaChanges.computeIfAbsent(after, no -> new ArrayList<>()).add(notice);
            } else {
              shown.deliver(notice);
            }
          });
      for (Operation folded : effect) {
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

  @Override
  public Undo undo() {
    return undoable.get().undo(input(parts.get(0), View::whole));
  }

  @Override
  public void close() {
    Closing.all(parts, SourceRecording::close);
  }

  private static Pipeline.Input input(SourceRecording part, UnaryOperator<View> adjust) {
    return new Pipeline.Input(part.events(), part.filter(adjust));
  }

  private static void drain(
      Pipeline.Input input, Consumer<Operation> operations, Consumer<Notice> notices) {
    Pipeline.drain(
        input,
        new Output() {
          @Override
          public void operation(Operation operation) {
            operations.accept(operation);
          }

          @Override
          public void notice(Notice notice) {
            notices.accept(notice);
          }
        });
  }
}

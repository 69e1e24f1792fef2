package com.dbw.internal.session;

import com.dbw.ForwardingOutput;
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
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceRecording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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
        .run(ForwardingOutput.observed(output, summary::add));
    return summary;
  }

  @Override
  public Summary showNet(Output output) {
    Summary summary = new Summary();
    TransactionDelimiter shown =
        new TransactionDelimiter(ForwardingOutput.observed(output, summary::add));
    for (SourceRecording part : parts) {
      if (part.isNet()) {
        drain(input(part, view -> view), shown::deliver, shown);
      } else {
        showNet(part, shown);
      }
      shown.endTransaction();
    }
    output.finish();
    return summary;
  }

  private static void showNet(SourceRecording part, TransactionDelimiter shown) {
    // The filters have chosen among the changes, and must not judge the folded rows again.
    EventFilter columns = part.filter(View::unfiltered);
    try (NetEffect effect = new NetEffect()) {
      drain(input(part, View::whole), effect::add, shown);
      for (Operation folded : effect) {
        Optional.ofNullable(columns.apply(folded)).ifPresent(shown::deliver);
      }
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
      Pipeline.Input input, Consumer<Operation> operations, TransactionDelimiter notices) {
    Pipeline.drain(
        input,
        new Output() {
          @Override
          public void operation(Operation operation) {
            operations.accept(operation);
          }

          @Override
          public void notice(Notice notice) {
            notices.deliver(notice);
          }
        });
  }
}

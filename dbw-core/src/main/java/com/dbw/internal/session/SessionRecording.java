package com.dbw.internal.session;

import com.dbw.Output;
import com.dbw.Recording;
import com.dbw.Summary;
import com.dbw.Undo;
import com.dbw.feed.View;
import com.dbw.internal.pipeline.NetFeed;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceRecording;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
    new NetFeed(parts.stream().map(SessionRecording::net).toList()).run(summary.counting(output));
    return summary;
  }

  private static NetFeed.Part net(SourceRecording part) {
    return part.isNet()
        ? new NetFeed.Part(input(part, view -> view), null)
        : new NetFeed.Part(input(part, View::whole), part.filter(View::unfiltered));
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
}

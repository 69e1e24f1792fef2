package com.dbw.internal.undo;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.Undo;
import com.dbw.Writer;
import com.dbw.internal.connection.ApplicationConnections;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Link;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;

/** An undo whose operations have been read into a buffer. */
final class PreparedUndo implements Undo {
  /** Asked after the guard, which may have found that the last replayer's catalog is outdated. */
  private final Supplier<ScriptOutput.Source> sources;

  private final SchemaGuard guard;
  private final Link link;
  private final ReplayBuffer buffer;
  private final List<Notice> notices = new ArrayList<>();
  private boolean rowsOnly;
  private boolean isRedo;

  PreparedUndo(Supplier<ScriptOutput.Source> sources, SchemaGuard guard, Link link) {
    this.guard = guard;
    this.sources = sources;
    this.link = link;
    ScriptOutput.Source source = sources.get();
    this.buffer = new ReplayBuffer(true, source.masks(), source.undoLog());
  }

  /** Returns the output that takes its whole, unmasked operations. */
  Output intake() {
    return new ForwardingOutput(buffer) {
      @Override
      public void notice(Notice notice) {
        super.notice(notice);
        if (notice.kind() != Notice.Kind.SCHEMA || guard.takesWholeSelection()) {
          notices.add(notice);
        }
      }
    };
  }

  ReplayBuffer buffer() {
    return buffer;
  }

  void markAsRedo() {
    isRedo = true;
  }

  @Override
  public boolean isRedo() {
    return isRedo;
  }

  Replay replay() {
    return sources.get().checks().apply(buffer);
  }

  /** Turns a progress in steps, of which a truncate has many, into one in operations. */
  LongConsumer inOperations(LongConsumer progress) {
    return steps -> progress.accept(steps * summary().total() / Math.max(1, buffer.size()));
  }

  @Override
  public Summary summary() {
    return buffer.summary();
  }

  @Override
  public Optional<Range> numbers() {
    return buffer.range();
  }

  @Override
  public Set<Writer> writers() {
    return Collections.unmodifiableSet(buffer.writers().keySet());
  }

  @Override
  public List<Notice> notices() {
    return List.copyOf(notices);
  }

  @Override
  public Undo rowsOnly() {
    rowsOnly = true;
    return this;
  }

  @Override
  public void checkSchema() {
    link.run(connection -> guard.check(buffer, rowsOnly));
  }

  @Override
  public List<String> outline() {
    checkSchema();
    if (buffer.isEmpty()) {
      return List.of();
    }
    Replay replay = replay();
    sources.get().replayer().requirePrintable(replay);
    return ScriptHeader.of(buffer, replay)
        .lines()
        .map(line -> line.replaceFirst("^-- ", ""))
        .toList();
  }

  @Override
  public void printScript(OutputStream out) {
    guard.checkAgain(buffer, rowsOnly);
    if (!buffer.isEmpty()) {
      ScriptOutput.print(buffer, sources.get(), out);
    }
  }

  @Override
  public void apply(LongConsumer progress) {
    if (buffer.isEmpty()) {
      checkSchema();
      return;
    }
    link.run(
        connection -> {
          guard.checkAgain(buffer, rowsOnly);
          Replay replay = replay();
          Replayer replayer = sources.get().replayer();
          Runnable apply = () -> replayer.apply(replay, inOperations(progress));
          if (replayer.setsAppName()) {
            apply.run();
          } else {
            ApplicationConnections.asDbw(connection, apply);
          }
        });
  }

  @Override
  public void close() {
    buffer.close();
  }
}

package com.dbw.internal.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.UndoRefusedException;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The redo and undo formats: SQL scripts, each of which is all or nothing. */
public final class ScriptOutput implements Output {
  private final OutputStream out;
  private final boolean isUndo;
  private final Source source;
  private final @Nullable Consumer<UndoRefusedException> live;
  private ReplayBuffer recording;

  /**
   * What a script needs from where the changes came from.
   *
   * @param checks turns a recording into steps, or refuses it
   */
  public record Source(
      Replayer replayer, ColumnRules masks, Function<ReplayBuffer, Replay> checks) {}

  /**
   * Makes an output that expects whole, unmasked rows.
   *
   * @param live if given, each transaction gets a script of its own, and a refusal goes here;
   *     otherwise one script at the end covers everything, and a refusal is thrown
   */
  public ScriptOutput(
      OutputStream out,
      boolean isUndo,
      Source source,
      @Nullable Consumer<UndoRefusedException> live) {
    this.out = out;
    this.isUndo = isUndo;
    this.source = source;
    this.live = live;
    this.recording = new ReplayBuffer(isUndo, source.masks);
  }

  @Override
  public void operation(Operation operation) {
    recording.operation(operation);
  }

  @Override
  public void notice(Notice notice) {
    if (live == null || !recording.isEmpty()) {
      recording.notice(notice);
    }
  }

  @Override
  public void endTransaction() {
    if (live != null) {
      try {
        finish();
      } catch (UndoRefusedException e) {
        live.accept(e);
      }
    }
  }

  @Override
  public void finish() {
    try (ReplayBuffer recorded = recording) {
      recording = new ReplayBuffer(isUndo, source.masks);
      if (!recorded.isEmpty()) {
        print(recorded, source, out);
      }
    }
  }

  /** Writes one script, or refuses before it writes anything. Returns the comment that opens it. */
  public static String print(ReplayBuffer recording, Source source, OutputStream out) {
    recording.requirePrintable();
    Replay replay = source.checks.apply(recording);
    String comment = ScriptHeader.of(recording, replay);
    // It goes with the first text, since the dialect may still refuse.
    StringBuilder header = new StringBuilder(source.replayer.preamble()).append(comment);
    source.replayer.print(
        replay,
        text -> {
          try {
            out.write((header + text).getBytes(UTF_8));
            header.setLength(0);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return comment;
  }
}

package com.dbw.internal.undo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.UndoRefusedException;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.spi.Replay;
import com.dbw.spi.Replayer;
import com.dbw.spi.UndoLog;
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
  private ReplayBuffer buffer;

  /** The comments on the schema changes among the operations of the next redo script. */
  private final StringBuilder schemaChanges = new StringBuilder();

  /**
   * What a script needs from where the changes came from.
   *
   * @param checks turns a buffer into steps, or refuses it
   * @param undoLog has the rows of truncates
   */
  public record Source(
      Replayer replayer,
      ColumnRules masks,
      Function<ReplayBuffer, Replay> checks,
      @Nullable UndoLog undoLog) {

    /** For a source that keeps nothing but its operations. */
    public Source(Replayer replayer, ColumnRules masks, Function<ReplayBuffer, Replay> checks) {
      this(replayer, masks, checks, null);
    }
  }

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
    this.buffer = new ReplayBuffer(isUndo, source.masks, source.undoLog);
  }

  @Override
  public void operation(Operation operation) {
    buffer.operation(operation);
  }

  @Override
  public void notice(Notice notice) {
    boolean betweenScripts = live != null && buffer.isEmpty();
    if (!isUndo && notice.kind() == Notice.Kind.SCHEMA) {
      schemaChanges.append(ScriptHeader.of(notice));
      if (betweenScripts) {
        finish();
      }
    }
    if (!betweenScripts) {
      buffer.notice(notice);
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
    try (ReplayBuffer recorded = buffer) {
      buffer = new ReplayBuffer(isUndo, source.masks, source.undoLog);
      if (recorded.isEmpty()) {
        write(out, schemaChanges.toString());
      } else {
        print(recorded, source, out, schemaChanges.toString());
      }
      schemaChanges.setLength(0);
    }
  }

  /** Writes one script, or refuses before it writes anything. Returns the comment that opens it. */
  public static String print(ReplayBuffer buffer, Source source, OutputStream out) {
    return print(buffer, source, out, "");
  }

  private static String print(
      ReplayBuffer buffer, Source source, OutputStream out, String remarks) {
    buffer.requirePrintable();
    Replay replay = source.checks.apply(buffer);
    String comment = remarks + ScriptHeader.of(buffer, replay);
    // It goes with the first text, since the dialect may still refuse.
    StringBuilder header = new StringBuilder(source.replayer.preamble()).append(comment);
    source.replayer.print(
        replay,
        text -> {
          write(out, header + text);
          header.setLength(0);
        });
    return comment;
  }

  private static void write(OutputStream out, String text) {
    try {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

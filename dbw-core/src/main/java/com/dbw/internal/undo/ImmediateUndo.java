package com.dbw.internal.undo;

import com.dbw.Output;
import java.util.function.Consumer;

/** Takes changes back as their undo script would, for a source that has no history. */
public final class ImmediateUndo {
  private ImmediateUndo() {}

  /**
   * Reads whole, unmasked operations from a feed, and undoes them all or nothing.
   *
   * @return false if there were none
   */
  public static boolean apply(ScriptOutput.Source source, Consumer<Output> feed) {
    try (ReplayBuffer buffer = new ReplayBuffer(true, source.masks(), source.undoLog())) {
      feed.accept(buffer);
      if (buffer.isEmpty()) {
        return false;
      }
      source.replayer().apply(source.checks().apply(buffer), steps -> {});
      return true;
    }
  }
}

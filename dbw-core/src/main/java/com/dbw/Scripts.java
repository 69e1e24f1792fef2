package com.dbw;

import java.io.OutputStream;
import java.util.function.Consumer;

/**
 * Outputs that write changes as SQL scripts, each of which is all or nothing. They need a feed
 * whose view has {@link com.dbw.feed.View#whole whole rows}, and refuse to print a masked value.
 */
public interface Scripts {

  /** What a script does with the changes. */
  enum Direction {
    UNDO,
    REDO
  }

  /** Returns an output that writes one script when its feed ends, or throws the refusal. */
  Output single(OutputStream out, Direction direction);

  /** Returns an output that writes a script for each transaction, and goes on after a refusal. */
  Output perTransaction(
      OutputStream out, Direction direction, Consumer<UndoRefusedException> refusals);
}

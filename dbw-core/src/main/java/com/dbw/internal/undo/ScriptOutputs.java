package com.dbw.internal.undo;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Output;
import com.dbw.Scripts;
import com.dbw.UndoRefusedException;
import java.io.OutputStream;
import java.util.function.Consumer;

/** The script outputs of one source. */
public record ScriptOutputs(ScriptOutput.Source source) implements Scripts {

  @Override
  public Output single(OutputStream out, Direction direction) {
    return new ScriptOutput(out, direction == Direction.UNDO, source, null);
  }

  @Override
  public Output perTransaction(
      OutputStream out, Direction direction, Consumer<UndoRefusedException> refusals) {
    return new ForwardingOutput(
        new ScriptOutput(out, direction == Direction.UNDO, source, refusals)) {
      @Override
      public void notice(Notice notice) {
        // One that follows a transaction's last operation need not be its work. The checks ask.
        if (direction == Direction.REDO || notice.kind() != Notice.Kind.SCHEMA) {
          super.notice(notice);
        }
      }
    };
  }
}

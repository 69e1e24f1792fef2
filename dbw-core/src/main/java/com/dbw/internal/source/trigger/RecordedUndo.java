package com.dbw.internal.source.trigger;

import com.dbw.Notice;
import com.dbw.Summary;
import com.dbw.Transaction;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Writer;
import com.dbw.internal.local.LocalHistory;
import com.dbw.spi.AuditLog.Range;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * An undo in a session with a local history. Where dbw has left the database, it is installed again
 * for the undo. So the undo and the record of it commit together, and it can be undone in turn.
 */
record RecordedUndo(Undo undo, TriggerSource source, LocalHistory local) implements Undo {

  @Override
  public void apply(LongConsumer progress) {
    Optional<Range> numbers = numbers();
    if (numbers.isPresent()) {
      checkSchema();
      long no = numbers.get().first();
      Transaction first = stored(no);
      source.startForUndo();
      if (!stored(no).equals(first)) {
        throw replaced(no);
      }
      local.expectUndo(numbers.get(), first);
    }
    undo.apply(progress);
  }

  private Transaction stored(long no) {
    return LocalHistory.transactionAt(source.capture().log(), no).orElseThrow(() -> replaced(no));
  }

  private static UndoRefusedException replaced(long no) {
    return new UndoRefusedException(
        "Another dbw has deleted or renumbered No. %d meanwhile. Select it again.".formatted(no));
  }

  @Override
  public Undo rowsOnly() {
    undo.rowsOnly();
    return this;
  }

  @Override
  public Summary summary() {
    return undo.summary();
  }

  @Override
  public Optional<Range> numbers() {
    return undo.numbers();
  }

  @Override
  public Set<Writer> writers() {
    return undo.writers();
  }

  @Override
  public List<Notice> notices() {
    return undo.notices();
  }

  @Override
  public boolean isRedo() {
    return undo.isRedo();
  }

  @Override
  public void checkSchema() {
    undo.checkSchema();
  }

  @Override
  public List<String> outline() {
    return undo.outline();
  }

  @Override
  public void printScript(OutputStream out) {
    undo.printScript(out);
  }

  @Override
  public void close() {
    undo.close();
  }
}

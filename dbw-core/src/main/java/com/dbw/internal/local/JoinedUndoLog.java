package com.dbw.internal.local;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.UndoLog;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The {@link UndoLog} of a {@link JoinedLog}. Marks and resets are the installation's alone. */
record JoinedUndoLog(LocalHistory history, AuditLog database) implements UndoLog {

  @Override
  public List<StoredUndo> undos() {
    return history.ask(parts -> parts.fromBoth(database, log -> of(log).undos()));
  }

  @Override
  public Optional<List<SequenceValue>> readTruncated(Operation truncate, Consumer<Row> rows) {
    // Not through `ask`: its second attempt would pass some rows on twice.
    return of(history.parts().holding(truncate.no(), database)).readTruncated(truncate, rows);
  }

  @Override
  public List<SequenceValue> woundBackSince(long no) {
    return history.ask(parts -> of(parts.latest(database)).woundBackSince(no));
  }

  @Override
  public Optional<Mark> checkpoint(String name, Mark mark, String scope) {
    return latest().checkpoint(name, mark, scope);
  }

  @Override
  public Catalog catalog() {
    return latest().catalog();
  }

  @Override
  public boolean hasSequencesAt(String mark) {
    return latest().hasSequencesAt(mark);
  }

  @Override
  public List<Sequence> sequences(String mark) {
    return latest().sequences(mark);
  }

  private UndoLog latest() {
    return of(history.parts().latest(database));
  }

  private static UndoLog of(AuditLog log) {
    return log.undoLog().orElseThrow();
  }
}

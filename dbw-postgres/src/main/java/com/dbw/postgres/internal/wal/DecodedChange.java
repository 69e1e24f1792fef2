package com.dbw.postgres.internal.wal;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.value.Tuple;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The old and new row of one change. */
final class DecodedChange {
  private final TupleDescriptor descriptor;
  private final Value[] before;
  private final Value[] after;
  private final Kind kind;
  private boolean fits;
  private long characters;

  /**
   * Reads a change.
   *
   * @param isWhole whether all of its transaction is in the log
   */
  DecodedChange(
      TupleDescriptor descriptor, Change change, boolean isWhole, Tuple.OutOfLine outOfLine) {
    this.descriptor = descriptor;
    this.kind = change.kind();
    this.fits = descriptor.fits();
    int count = descriptor.table().columns().size();
    this.before = new Value[count];
    this.after = new Value[count];
    Tuple oldTuple = split(change.before());
    Tuple newTuple = split(change.after());
    for (int i = 0; i < count; i++) {
      Value override = descriptor.override(i);
      if (override != null) {
        before[i] = override;
        after[i] = override;
        continue;
      }
      int source = descriptor.source(i);
      before[i] =
          oldTuple != null && change.keyOnly() && oldTuple.isNull(source)
              ? Value.Absent.UNKNOWN
              : value(oldTuple, i, outOfLine);
      boolean isSame = oldTuple != null && newTuple != null && oldTuple.isSame(source, newTuple);
      after[i] = isSame ? before[i] : value(newTuple, i, outOfLine);
      if (after[i] instanceof Value.Text) {
        continue;
      }
      if (isSame && before[i].isUnknown()) {
        // Both tuples store the same bytes, such as a TOAST pointer, so the update left it alone.
        before[i] = Value.Absent.UNNEEDED;
        after[i] = Value.Absent.UNNEEDED;
      } else if (isWhole
          && kind == Kind.UPDATE
          && after[i].isUnknown()
          && newTuple != null
          && newTuple.isToastMissing(source, outOfLine)) {
        // The new tuple points to TOAST chunks that are not in the WAL. Had the update written
        // them, they would be. So the value is the old one, which REPLICA IDENTITY FULL logs in
        // line, and for that reason does not look the same.
        after[i] = before[i];
      }
    }
  }

  @Nullable Row before() {
    return kind == Kind.INSERT ? null : new Row(descriptor.table(), List.of(before));
  }

  @Nullable Row after() {
    return kind == Kind.DELETE ? null : new Row(descriptor.table(), List.of(after));
  }

  /** Returns about how much text the rows hold, which a tuple's length does not tell. */
  long characters() {
    return characters;
  }

  /** Tells whether the dictionary describes these tuples. */
  boolean fits() {
    return fits;
  }

  private Value value(@Nullable Tuple tuple, int position, Tuple.OutOfLine outOfLine) {
    if (tuple == null) {
      return Value.Absent.UNKNOWN;
    }
    int source = descriptor.source(position);
    Value value = tuple.lacks(source) ? descriptor.missing(position) : tuple.get(source, outOfLine);
    characters += value instanceof Value.Text known ? known.text().length() : 0;
    return value;
  }

  private @Nullable Tuple split(byte @Nullable [] bytes) {
    try {
      return bytes == null ? null : descriptor.split(bytes, 0, bytes.length);
    } catch (UndecodableException e) {
      fits = false;
      return null;
    }
  }
}

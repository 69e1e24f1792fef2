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
  private final TupleDescriptor shape;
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
  DecodedChange(TupleDescriptor shape, Change change, boolean isWhole, Tuple.OutOfLine outOfLine) {
    this.shape = shape;
    this.kind = change.kind();
    this.fits = shape.fits();
    int count = shape.table().columns().size();
    this.before = new Value[count];
    this.after = new Value[count];
    Tuple old = split(change.before());
    Tuple fresh = split(change.after());
    for (int i = 0; i < count; i++) {
      Value fixed = shape.fixed(i);
      if (fixed != null) {
        before[i] = fixed;
        after[i] = fixed;
        continue;
      }
      int source = shape.source(i);
      before[i] =
          old != null && change.keyOnly() && old.isNull(source)
              ? Value.Absent.UNKNOWN
              : value(old, i, outOfLine);
      boolean isSame = old != null && fresh != null && old.isSame(source, fresh);
      after[i] = isSame ? before[i] : value(fresh, i, outOfLine);
      if (after[i] instanceof Value.Text) {
        continue;
      }
      if (isSame && before[i].isUnknown()) {
        before[i] = Value.Absent.UNNEEDED;
        after[i] = Value.Absent.UNNEEDED;
      } else if (isWhole
          && kind == Kind.UPDATE
          && after[i].isUnknown()
          && fresh != null
          && fresh.isOutOfReach(source, outOfLine)) {
        // A new value's chunks would be in the log, so this is the old one, which REPLICA
        // IDENTITY FULL logs in line.
        after[i] = before[i];
      }
    }
  }

  @Nullable Row before() {
    return kind == Kind.INSERT ? null : new Row(shape.table(), List.of(before));
  }

  @Nullable Row after() {
    return kind == Kind.DELETE ? null : new Row(shape.table(), List.of(after));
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
    int source = shape.source(position);
    Value value = tuple.lacks(source) ? shape.missing(position) : tuple.get(source, outOfLine);
    characters += value instanceof Value.Text known ? known.text().length() : 0;
    return value;
  }

  private @Nullable Tuple split(byte @Nullable [] bytes) {
    try {
      return bytes == null ? null : shape.split(bytes, 0, bytes.length);
    } catch (UndecodableException e) {
      fits = false;
      return null;
    }
  }
}

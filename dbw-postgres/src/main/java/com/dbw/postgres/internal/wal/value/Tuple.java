package com.dbw.postgres.internal.wal.value;

import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import com.dbw.Value;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import org.jspecify.annotations.Nullable;

/** A tuple, split into its stored values. */
public final class Tuple {
  private static final int NULL = -1;

  private final FieldLayout[] fields;
  private final byte[] bytes;
  private final int[] bounds;

  /** Finds the bytes that a TOAST pointer stands for. */
  @FunctionalInterface
  public interface OutOfLine {
    byte @Nullable [] find(long table, long id, int size);
  }

  /**
   * Splits a tuple in its logged form, or throws {@link UndecodableException} if the fields do not
   * fit it.
   */
  public Tuple(FieldLayout[] fields, byte[] bytes, int at, int length) {
    this.fields = fields;
    this.bytes = bytes;
    try {
      int count = u16(bytes, at) & 0x7FF;
      boolean hasNulls = (bytes[at + 2] & 1) != 0;
      int data = at + u8(bytes, at + 4) - 18;
      UndecodableException.unless(count <= fields.length && data > at);
      FieldCursor cursor = new FieldCursor(bytes, data, data, at + length);
      this.bounds = new int[2 * count];
      for (int i = 0; i < count; i++) {
        boolean isNull = hasNulls && (bytes[at + 5 + (i >> 3)] >> (i & 7) & 1) == 0;
        bounds[2 * i] = isNull ? NULL : cursor.next(fields[i]);
        bounds[2 * i + 1] = cursor.position();
      }
      UndecodableException.unless(cursor.position() == at + length);
    } catch (IndexOutOfBoundsException e) {
      throw new UndecodableException();
    }
  }

  /** Tells whether the tuple is older than the column at an index. */
  public boolean lacks(int index) {
    return 2 * index >= bounds.length;
  }

  /** Tells whether there is no value at an index. */
  public boolean isNull(int index) {
    return lacks(index) || bounds[2 * index] == NULL;
  }

  /** Tells whether the value at an index is stored out of line, and its bytes are not at hand. */
  public boolean isToastMissing(int index, OutOfLine outOfLine) {
    return !isNull(index)
        && fields[index].length() < 0
        && bytes[bounds[2 * index]] == 1
        && FieldCursor.outOfLine(bytes, bounds[2 * index], outOfLine) == null;
  }

  /** Tells whether both tuples have a value at an index, and store it alike. */
  public boolean isSame(int index, Tuple other) {
    int at = 2 * index;
    if (isNull(index)
        || other.isNull(index)
        || bounds[at + 1] - bounds[at] != other.bounds[at + 1] - other.bounds[at]) {
      return false;
    }
    for (int i = bounds[at], j = other.bounds[at]; i < bounds[at + 1]; i++, j++) {
      if (bytes[i] != other.bytes[j]) {
        return false;
      }
    }
    return true;
  }

  /** Returns the value at an index, which is unknown if it cannot be read exactly. */
  public Value get(int index, OutOfLine outOfLine) {
    if (isNull(index)) {
      return Value.Absent.NULL;
    }
    try {
      return new Value.Text(
          FieldCursor.text(
              fields[index], bytes, bounds[2 * index], bounds[2 * index + 1], outOfLine));
    } catch (UndecodableException | IndexOutOfBoundsException e) {
      return Value.Absent.UNKNOWN;
    }
  }

  /** Like {@link #get}, where no value is out of line. */
  public Value get(int index) {
    return get(index, (table, id, size) -> null);
  }
}

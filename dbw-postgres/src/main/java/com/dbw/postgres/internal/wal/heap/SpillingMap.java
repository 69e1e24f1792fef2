package com.dbw.postgres.internal.wal.heap;

import com.dbw.DbwException;
import com.dbw.internal.spill.TempFile;
import java.nio.LongBuffer;

/**
 * A hash table from two numbers to one. When large, it moves off the heap into a temporary file.
 */
final class SpillingMap implements AutoCloseable {
  private static final int FIRST_SLOTS = 1 << 8;
  private static final int MAX_SLOTS_ON_HEAP = 1 << 16;
  private static final int MAX_SLOTS = 1 << 26;

  private final TempFile file = new TempFile();
  private LongBuffer table = LongBuffer.allocate(3 * FIRST_SLOTS);
  private int slots = FIRST_SLOTS;
  private int size;

  /** Returns the value, or 0. */
  public long get(long first, long second) {
    return table.get(find(first, second) + 2);
  }

  /** Stores a value other than 0. */
  public void put(long first, long second, long value) {
    if (4L * size > 3L * slots) {
      grow();
    }
    int at = find(first, second);
    size += table.get(at + 2) == 0 ? 1 : 0;
    table.put(at, first).put(at + 1, second).put(at + 2, value);
  }

  /** Empties it. It may be used again. */
  @Override
  public void close() {
    table = LongBuffer.allocate(3 * FIRST_SLOTS);
    slots = FIRST_SLOTS;
    size = 0;
    file.close();
  }

  private int find(long first, long second) {
    long hash = (first * 0x9E3779B97F4A7C15L + second) * 0xC2B2AE3D27D4EB4FL;
    for (int slot = (int) (hash >>> 33); ; slot++) {
      int at = 3 * (slot & (slots - 1));
      if (table.get(at + 2) == 0 || (table.get(at) == first && table.get(at + 1) == second)) {
        return at;
      }
    }
  }

  private void grow() {
    if (slots == MAX_SLOTS) {
      throw new DbwException(
          "The WAL holds over 50 million pages or TOAST chunks. Read fewer files, or fewer tables, at a time.");
    }
    LongBuffer old = table;
    slots *= 2;
    size = 0;
    table = slots <= MAX_SLOTS_ON_HEAP ? LongBuffer.allocate(3 * slots) : file.map(3 * slots);
    for (int at = 0; at < old.limit(); at += 3) {
      if (old.get(at + 2) != 0) {
        put(old.get(at), old.get(at + 1), old.get(at + 2));
      }
    }
  }
}

package com.dbw.postgres.internal.wal.heap;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;

import com.dbw.postgres.internal.wal.log.Bytes;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalSegments;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The tuples that are known of one page, by slot. A tuple keeps its slot while it lives, and a
 * slot's next tuple is logged too, so pruning and vacuum need not be followed.
 *
 * <p>The slot table and the tuples share one array, which is written to disk as it is and then
 * reused for another page. An object for each tuple would cost much garbage collection.
 */
final class HeapPage {
  /** The bytes of a stored tuple's header that are not logged. */
  static final int UNLOGGED = 18;

  static final int MAX_SLOTS = 291;

  private static final int TABLE = 4 * (MAX_SLOTS + 1);
  private static final int USUAL_SIZE = 12 * 1024;
  private static final int LENGTH_BITS = 13;
  private static final int MAX_SIZE = 1 << (31 - LENGTH_BITS);
  private static final int HEADER = 24;
  private static final int NORMAL = 1;

  private byte[] bytes = new byte[USUAL_SIZE];
  private int used = TABLE;

  /** For its cache: when it was last used. */
  int generation;

  /** Forgets every tuple. */
  void clear() {
    bytes = bytes.length == USUAL_SIZE ? bytes : new byte[USUAL_SIZE];
    Arrays.fill(bytes, 0, TABLE, (byte) 0);
    used = TABLE;
  }

  /**
   * Tells whether an image is of a table's page. Those of indexes and sequences end in a trailer.
   */
  static boolean holdsTuples(byte[] image) {
    int trailer = u16(image, 16);
    return trailer == 0 || trailer == image.length;
  }

  /** Takes the tuples of a whole page, in place of its own. */
  void load(byte[] image) {
    clear();
    for (int slot = 1, last = Math.min(MAX_SLOTS, (u16(image, 12) - HEADER) / 4);
        slot <= last;
        slot++) {
      int pointer = i32(image, HEADER + 4 * (slot - 1));
      int from = (pointer & 0x7FFF) + UNLOGGED;
      int length = (pointer >>> 17) - UNLOGGED;
      if ((pointer >> 15 & 3) == NORMAL && length > 0 && from + length <= image.length) {
        append(slot, image, from, length);
      }
    }
  }

  ByteBuffer pack() {
    return ByteBuffer.wrap(bytes, 0, used);
  }

  void unpack(byte[] packed) {
    used = packed.length;
    bytes = used <= bytes.length ? bytes : new byte[used];
    System.arraycopy(packed, 0, bytes, 0, used);
  }

  /** Returns a slot's tuple, if it is known. Slots count from 1. */
  byte @Nullable [] get(int slot) {
    int place = slot < 1 || slot > MAX_SLOTS ? 0 : i32(bytes, 4 * slot);
    return place == 0
        ? null
        : Arrays.copyOfRange(bytes, offset(place), offset(place) + length(place));
  }

  /** Fills a slot; null if its new tuple is not known. */
  void put(int slot, byte @Nullable [] tuple) {
    UndecodableException.unless(
        slot >= 1 && slot <= MAX_SLOTS && (tuple == null || tuple.length < WalSegments.PAGE));
    setSlot(slot, 0);
    if (tuple != null) {
      append(slot, tuple, 0, tuple.length);
    }
  }

  private void append(int slot, byte[] source, int from, int length) {
    if (used + length > bytes.length) {
      compact(length);
    }
    System.arraycopy(source, from, bytes, used, length);
    setSlot(slot, used << LENGTH_BITS | length);
    used += length;
  }

  /**
   * Drops the tuples that were replaced. Dead ones cannot be told, so the array may have to grow.
   */
  private void compact(int more) {
    int size = TABLE + more;
    for (int slot = 1; slot <= MAX_SLOTS; slot++) {
      size += length(i32(bytes, 4 * slot));
    }
    if (size > MAX_SIZE) {
      clear();
      return;
    }
    byte[] old = bytes;
    bytes = new byte[Math.max(USUAL_SIZE, Math.min(MAX_SIZE, size + size / 4))];
    used = TABLE;
    for (int slot = 1; slot <= MAX_SLOTS; slot++) {
      int place = i32(old, 4 * slot);
      if (place != 0) {
        append(slot, old, offset(place), length(place));
      }
    }
  }

  private void setSlot(int slot, int place) {
    Bytes.putInt(bytes, 4 * slot, place);
  }

  private static int offset(int place) {
    return place >>> LENGTH_BITS;
  }

  private static int length(int place) {
    return place & ((1 << LENGTH_BITS) - 1);
  }
}

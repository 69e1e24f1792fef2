package com.dbw.postgres.wal.heap;

import static com.dbw.postgres.wal.log.Bytes.i32;
import static com.dbw.postgres.wal.log.Bytes.u16;

import com.dbw.postgres.wal.log.Segments;
import com.dbw.postgres.wal.log.Unreadable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The tuples that are known of one page, by slot. A tuple keeps its slot while it lives, and a
 * slot's next tuple is logged too, so pruning and vacuum need not be followed.
 */
final class Page {
  /** The bytes of a stored tuple's header that are not logged. */
  static final int UNLOGGED = 18;

  private static final int MOST_SLOTS = 291;
  private static final int HEADER = 24;
  private static final int NORMAL = 1;

  private final byte[] @Nullable [] tuples = new byte[MOST_SLOTS + 1][];
  private final BitSet replaced = new BitSet();
  private final byte @Nullable [] image;
  private int slots;

  /** Makes a page of which nothing is known. */
  Page() {
    this.image = null;
  }

  Page(byte[] image) {
    this.image = image;
    this.slots = Math.max(0, Math.min(MOST_SLOTS, (u16(image, 12) - HEADER) / 4));
  }

  static Page unpack(ByteBuffer packed) {
    Page page = new Page();
    for (int slot = 1, last = packed.getShort(); slot <= last; slot++) {
      byte[] tuple = new byte[packed.getShort()];
      packed.get(tuple);
      page.put(slot, tuple.length == 0 ? null : tuple);
    }
    return page;
  }

  ByteBuffer pack() {
    int size = 2;
    for (int slot = 1; slot <= slots; slot++) {
      byte[] tuple = get(slot);
      size += 2 + (tuple == null ? 0 : tuple.length);
    }
    ByteBuffer packed = ByteBuffer.allocate(size).putShort((short) slots);
    for (int slot = 1; slot <= slots; slot++) {
      byte[] tuple = Objects.requireNonNullElse(get(slot), new byte[0]);
      packed.putShort((short) tuple.length).put(tuple);
    }
    return packed.flip();
  }

  /** Returns the highest slot. They count from 1. */
  int slots() {
    return slots;
  }

  byte @Nullable [] get(int slot) {
    if (slot < 1 || slot > slots) {
      return null;
    } else if (image != null && !replaced.get(slot)) {
      int pointer = i32(image, HEADER + 4 * (slot - 1));
      int from = (pointer & 0x7FFF) + UNLOGGED;
      int to = (pointer & 0x7FFF) + (pointer >>> 17);
      boolean isTuple = (pointer >> 15 & 3) == NORMAL && from < to && to <= image.length;
      put(slot, isTuple ? Arrays.copyOfRange(image, from, to) : null);
    }
    return tuples[slot];
  }

  /** Fills a slot; null if its new tuple is not known. */
  void put(int slot, byte @Nullable [] tuple) {
    Unreadable.unless(
        slot >= 1 && slot <= MOST_SLOTS && (tuple == null || tuple.length < Segments.PAGE));
    tuples[slot] = tuple;
    replaced.set(slot);
    slots = Math.max(slots, slot);
  }
}

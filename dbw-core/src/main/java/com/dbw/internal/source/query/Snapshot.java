package com.dbw.internal.source.query;

import com.dbw.Row;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * One result of a query: its packed rows, in the order in which they came. A row's identity is its
 * key or, without one, all its values. Rows are indexed by it.
 */
final class Snapshot {
  private final Layout layout;
  private final List<byte[]> rows;
  private final Instant at;

  /** Open addressing. A slot holds a hash, and the number from 1 of the first row that has it. */
  private final long[] slots;

  /** For each row, the first with its identity. */
  private final int[] firsts;

  private int duplicate = -1;

  Snapshot(Layout layout, List<byte[]> rows, Instant at) {
    this.layout = layout;
    this.rows = rows;
    this.at = at;
    this.slots = new long[Integer.highestOneBit(rows.size() + rows.size() / 2 + 1) * 2];
    this.firsts = new int[rows.size()];
    // Hashes first: the loop that follows is then short enough for its cache misses to overlap.
    for (int i = 0; i < firsts.length; i++) {
      firsts[i] = hash(rows.get(i));
    }
    for (int i = 0; i < firsts.length; i++) {
      int hash = firsts[i];
      int slot = slot(rows.get(i), hash);
      if (slots[slot] == 0) {
        slots[slot] = (long) hash << 32 | (i + 1);
      } else {
        duplicate = i;
      }
      firsts[i] = (int) slots[slot] - 1;
    }
  }

  Layout layout() {
    return layout;
  }

  List<byte[]> rows() {
    return rows;
  }

  Instant at() {
    return at;
  }

  /** Returns a row whose identity an earlier one has too, if there is one. */
  Optional<Row> duplicate() {
    return duplicate < 0 ? Optional.empty() : Optional.of(layout.unpack(rows.get(duplicate), null));
  }

  /** Returns the first row that has the identity of the row at an index. */
  int firstWithSameIdentity(int index) {
    return firsts[index];
  }

  /** Returns the first row with another's identity, or -1. It is often the one that is guessed. */
  int find(byte[] row, int guess) {
    if (guess < rows.size() && isSame(row, rows.get(guess))) {
      return firsts[guess];
    }
    return (int) slots[slot(row, hash(row))] - 1;
  }

  /** Returns these rows in another layout. */
  Snapshot in(Layout other) {
    Layout.Packer packer = other.new Packer();
    return new Snapshot(other, rows.stream().map(row -> packer.repack(row, layout)).toList(), at);
  }

  private int slot(byte[] row, int hash) {
    int mask = slots.length - 1;
    int slot = (int) ((hash * 0x9E3779B97F4A7C15L) >>> 32) & mask;
    while (slots[slot] != 0
        && !((int) (slots[slot] >> 32) == hash && isSame(row, rows.get((int) slots[slot] - 1)))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private int hash(byte[] row) {
    CRC32C hash = new CRC32C();
    hash.update(row, 0, layout.identityLength(row));
    return (int) hash.getValue();
  }

  private boolean isSame(byte[] one, byte[] other) {
    int length = layout.identityLength(one);
    return length <= other.length && Arrays.equals(one, 0, length, other, 0, length);
  }
}

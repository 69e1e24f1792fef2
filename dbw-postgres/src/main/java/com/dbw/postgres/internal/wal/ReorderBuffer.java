package com.dbw.postgres.internal.wal;

import com.dbw.Operation;
import com.dbw.internal.spill.TempFile;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Holds each transaction's changes until its commit record is read, since the WAL interleaves
 * transactions. Beyond a memory limit they go to a temporary file.
 */
final class ReorderBuffer implements AutoCloseable {
  private static final int BLOCK = 1 << 18;
  private static final int MAX_IN_MEMORY = 4 << 20;
  private static final int OVERHEAD = 100;
  private static final byte[] NO_TUPLE = {};
  private static final List<Operation.Kind> KINDS = List.of(Operation.Kind.values());

  private final Map<Integer, Queue> open = new HashMap<>();
  private final TempFile disk = new TempFile();
  private long inMemory;
  private int blocksOnDisk;

  record Entry(long lsn, Change change) {
    /** Returns about how much memory it takes, which is more than it takes on disk. */
    int weight() {
      return OVERHEAD + length(change.before()) + length(change.after());
    }
  }

  /** Some entries on disk. */
  private record Block(long position, int length) {}

  Queue of(int xid) {
    return open.computeIfAbsent(xid, any -> new Queue());
  }

  /** Ends a transaction, and returns its changes if it has any. */
  @Nullable Queue remove(int xid) {
    return open.remove(xid);
  }

  @Override
  public void close() {
    disk.close();
  }

  private static int length(byte @Nullable [] tuple) {
    return tuple == null ? 0 : tuple.length;
  }

  private static void write(ByteBuffer to, Entry entry) {
    Change change = entry.change;
    to.putLong(entry.lsn).put((byte) KINDS.indexOf(change.kind())).putLong(change.file());
    to.putInt(length(change.before())).put(Objects.requireNonNullElse(change.before(), NO_TUPLE));
    to.put((byte) (change.keyOnly() ? 1 : 0));
    to.putInt(length(change.after())).put(Objects.requireNonNullElse(change.after(), NO_TUPLE));
  }

  private static Entry read(ByteBuffer from) {
    return new Entry(
        from.getLong(),
        new Change(
            KINDS.get(from.get()), from.getLong(), tuple(from), from.get() != 0, tuple(from)));
  }

  private static byte @Nullable [] tuple(ByteBuffer from) {
    byte[] tuple = new byte[from.getInt()];
    from.get(tuple);
    return tuple.length == 0 ? null : tuple;
  }

  /**
   * One transaction's changes. From oldest to newest they are in {@code oldest}, a block that was
   * read back from disk; in {@code blocks}, on disk; and in {@code newest}, in memory.
   */
  final class Queue {
    private final Deque<Block> blocks = new ArrayDeque<>(0);
    private final Deque<Entry> newest = new ArrayDeque<>(1);
    private @Nullable ByteBuffer oldest;
    private int weight;
    private long size;

    long size() {
      return size;
    }

    /** Takes out the oldest, which must be there. */
    Entry next() {
      size--;
      if (oldest == null && !blocks.isEmpty()) {
        oldest = load(blocks.remove());
      }
      if (oldest == null) {
        return takeFromMemory();
      }
      Entry entry = read(oldest);
      oldest = oldest.hasRemaining() ? oldest : null;
      return entry;
    }

    void add(long lsn, Change change) {
      Entry entry = new Entry(lsn, change);
      newest.add(entry);
      size++;
      weight += entry.weight();
      inMemory += entry.weight();
      while (inMemory > MAX_IN_MEMORY && weight >= BLOCK) {
        spill();
      }
    }

    private Entry takeFromMemory() {
      Entry entry = newest.remove();
      weight -= entry.weight();
      inMemory -= entry.weight();
      return entry;
    }

    private void spill() {
      ByteBuffer bytes = ByteBuffer.allocate(Math.max(BLOCK, newest.element().weight()));
      while (!newest.isEmpty() && newest.element().weight() <= bytes.remaining()) {
        write(bytes, takeFromMemory());
      }
      blocks.add(new Block(disk.append(bytes.array(), bytes.position()), bytes.position()));
      blocksOnDisk++;
    }

    private ByteBuffer load(Block block) {
      byte[] bytes = new byte[block.length];
      disk.read(block.position, bytes, bytes.length);
      if (--blocksOnDisk == 0) {
        disk.close();
      }
      return ByteBuffer.wrap(bytes);
    }
  }
}

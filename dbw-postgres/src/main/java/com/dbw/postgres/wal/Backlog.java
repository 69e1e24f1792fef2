package com.dbw.postgres.wal;

import com.dbw.Operation;
import com.dbw.postgres.wal.heap.Heap.Change;
import com.dbw.postgres.wal.log.Scratch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The changes of transactions that have not reached their commit. Beyond a limit, they wait on
 * disk.
 */
final class Backlog implements AutoCloseable {
  private static final int BLOCK = 1 << 18;
  private static final int MOST_IN_MEMORY = 8 << 20;
  private static final int HEADER = 26;
  private static final byte[] NO_TUPLE = {};
  private static final List<Operation.Kind> KINDS = List.of(Operation.Kind.values());

  private final Map<Integer, Queue> open = new HashMap<>();
  private final Scratch disk = new Scratch();
  private long inMemory;
  private int blocksOnDisk;

  /**
   * A change. Its tuples follow each other in the bytes; one that it lacks has no length.
   *
   * @param at where the old tuple starts
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Entry(
      Operation.Kind kind,
      long file,
      long lsn,
      boolean keyOnly,
      byte[] bytes,
      int at,
      int beforeLength,
      int afterLength) {}

  /** Some entries: in memory, or at a position on disk. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Block(byte @Nullable [] bytes, long position, int length) {}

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

  /** One transaction's changes, in order. */
  final class Queue {
    private final Deque<Block> blocks = new ArrayDeque<>(1);
    private ByteBuffer tail = ByteBuffer.allocate(0);
    private ByteBuffer head = tail;
    private long size;

    long size() {
      return size;
    }

    /** Takes out the oldest, which must be there. */
    Entry next() {
      size--;
      if (!head.hasRemaining()) {
        if (blocks.isEmpty()) {
          seal(false);
        }
        Block block = blocks.remove();
        head = ByteBuffer.wrap(load(block), 0, block.length);
      }
      Operation.Kind kind = KINDS.get(head.get());
      Entry entry =
          new Entry(
              kind,
              head.getLong(),
              head.getLong(),
              head.get() != 0,
              head.array(),
              head.position() + 8,
              head.getInt(),
              head.getInt());
      head.position(entry.at + entry.beforeLength + entry.afterLength);
      return entry;
    }

    void add(long lsn, Change change) {
      size++;
      byte[] before = Objects.requireNonNullElse(change.before(), NO_TUPLE);
      byte[] after = Objects.requireNonNullElse(change.after(), NO_TUPLE);
      int length = HEADER + before.length + after.length;
      if (tail.remaining() < length) {
        int capacity = Math.max(length, Math.min(BLOCK, 4 * tail.capacity()));
        seal(inMemory > MOST_IN_MEMORY);
        tail = ByteBuffer.allocate(capacity);
      }
      tail.put((byte) KINDS.indexOf(change.kind()))
          .putLong(change.file())
          .putLong(lsn)
          .put((byte) (change.keyOnly() ? 1 : 0));
      tail.putInt(before.length).putInt(after.length).put(before).put(after);
    }

    private void seal(boolean toDisk) {
      int length = tail.position();
      if (length > 0) {
        blocks.add(
            toDisk
                ? new Block(null, disk.append(tail.array(), length), length)
                : new Block(tail.array(), 0, length));
        blocksOnDisk += toDisk ? 1 : 0;
        inMemory += toDisk ? 0 : length;
        tail = ByteBuffer.allocate(0);
      }
    }

    private byte[] load(Block block) {
      if (block.bytes != null) {
        inMemory -= block.length;
        return block.bytes;
      }
      byte[] bytes = new byte[block.length];
      disk.read(block.position, bytes, bytes.length);
      if (--blocksOnDisk == 0) {
        disk.close();
      }
      return bytes;
    }
  }
}

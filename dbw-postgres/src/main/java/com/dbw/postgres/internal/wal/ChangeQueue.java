package com.dbw.postgres.internal.wal;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;

import com.dbw.Operation.Kind;
import com.dbw.internal.spill.TempFile;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.Bytes;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one transaction or subtransaction, first in, first out. They are packed into
 * blocks of bytes, which can move to a temporary file as they are.
 */
final class ChangeQueue implements AutoCloseable {
  private static final int BLOCK = 1 << 18;
  private static final int HEADER = 30;
  private static final byte[] EMPTY = {};
  private static final Kind[] KINDS = Kind.values();

  private final long start;
  private final Room room;
  private @Nullable Deque<Block> full;
  private @Nullable TempFile disk;
  private byte[] newest = EMPTY;
  private int written;
  private byte[] oldest = EMPTY;
  private int oldestLength;
  private int read;

  /** The memory that several queues share for their full blocks. */
  static final class Room {
    private long free = 4 << 20;
  }

  /** A change, and the transaction or subtransaction that made it. */
  record Entry(long lsn, int xid, Change change) {}

  /** Its bytes are null if they are on disk. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Block(byte @Nullable [] bytes, long position, int length) {}

  ChangeQueue(long start, Room room) {
    this.start = start;
    this.room = room;
  }

  /** Returns the position of its transaction's first record. */
  long start() {
    return start;
  }

  void add(long lsn, int xid, Change change) {
    byte[] before = change.before() == null ? EMPTY : change.before();
    byte[] after = change.after() == null ? EMPTY : change.after();
    int length = HEADER + before.length + after.length;
    if (written + length > newest.length) {
      grow(length);
    }
    Bytes.putLong(newest, written, lsn);
    Bytes.putLong(newest, written + 8, change.file());
    Bytes.putInt(newest, written + 16, xid);
    Bytes.putInt(newest, written + 20, before.length);
    Bytes.putInt(newest, written + 24, after.length);
    newest[written + 28] = code(change.kind());
    newest[written + 29] = (byte) (change.keyOnly() ? 1 : 0);
    System.arraycopy(before, 0, newest, written + HEADER, before.length);
    System.arraycopy(after, 0, newest, written + HEADER + before.length, after.length);
    written += length;
  }

  /** Takes out the oldest change; null if there is none. */
  @Nullable Entry poll() {
    if (read == oldestLength && !nextBlock()) {
      return null;
    }
    int at = read;
    int before = at + HEADER;
    int after = before + i32(oldest, at + 20);
    read = after + i32(oldest, at + 24);
    return new Entry(
        i64(oldest, at),
        i32(oldest, at + 16),
        new Change(
            KINDS[oldest[at + 28]],
            i64(oldest, at + 8),
            tuple(before, after),
            oldest[at + 29] != 0,
            tuple(after, read)));
  }

  @Override
  public void close() {
    if (full != null) {
      full.forEach(block -> room.free += block.bytes == null ? 0 : block.length);
      full = null;
    }
    if (disk != null) {
      disk.close();
    }
  }

  @SuppressWarnings("EnumOrdinal") // never stored beyond this process
  private static byte code(Kind kind) {
    return (byte) kind.ordinal();
  }

  private byte @Nullable [] tuple(int from, int to) {
    return from == to ? null : Arrays.copyOfRange(oldest, from, to);
  }

  private void grow(int more) {
    if (newest.length >= BLOCK && written > 0) {
      full = full == null ? new ArrayDeque<>() : full;
      if (room.free >= written) {
        room.free -= written;
        full.add(new Block(Arrays.copyOf(newest, written), 0, written));
      } else {
        disk = disk == null ? new TempFile() : disk;
        full.add(new Block(null, disk.append(newest, written), written));
      }
      written = 0;
    }
    if (written + more > newest.length) {
      newest = Arrays.copyOf(newest, Math.max(written + more, Math.min(BLOCK, 4 * written)));
    }
  }

  private boolean nextBlock() {
    Block block = full == null ? null : full.poll();
    if (block == null) {
      oldest = newest;
      oldestLength = written;
      newest = EMPTY;
      written = 0;
    } else if (block.bytes != null) {
      oldest = block.bytes;
      oldestLength = block.length;
      room.free += block.length;
    } else {
      oldest = oldest.length < block.length ? new byte[block.length] : oldest;
      oldestLength = block.length;
      Objects.requireNonNull(disk).read(block.position, oldest, block.length);
    }
    read = 0;
    return oldestLength > 0;
  }
}

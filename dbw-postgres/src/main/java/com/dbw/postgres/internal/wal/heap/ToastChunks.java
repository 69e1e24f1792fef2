package com.dbw.postgres.internal.wal.heap;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;
import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The chunks of out-of-line values that the log has held, as new tuples or in page images. */
public final class ToastChunks implements AutoCloseable {
  /** So much is kept in any case, for the values that later updates leave alone. */
  private static final long KEPT_BYTES = 32 << 20;

  private final BlobGenerations chunks = new BlobGenerations();
  private final HeapPage page = new HeapPage();

  /** Where the first checkpoint since the last rotation began, or 0. */
  private long firstRedo;

  /** Returns a value's stored bytes, or null unless all are at hand. */
  public byte @Nullable [] find(long file, long id, int size) {
    // Not allocated at once, since a wrong size may be anything.
    ByteArrayOutputStream value = new ByteArrayOutputStream(Math.min(size, 1 << 20));
    for (int sequence = 0; value.size() < size; sequence++) {
      byte[] chunk = chunks.get(file, id << 32 | sequence);
      if (chunk == null) {
        return null;
      }
      value.writeBytes(chunk);
    }
    return value.size() == size ? value.toByteArray() : null;
  }

  void addAll(long file, byte[] image) {
    page.load(image);
    for (int slot = 1; slot <= HeapPage.MAX_SLOTS; slot++) {
      add(file, page.get(slot));
    }
  }

  /** Takes a tuple of a TOAST table: value, sequence, and bytes behind a four-byte header. */
  void add(long file, byte @Nullable [] tuple) {
    if (tuple != null && tuple.length > 4) {
      int at = u8(tuple, 4) - HeapPage.UNLOGGED;
      int length = tuple.length - at - 12;
      if (at > 0 && length > 0 && i32(tuple, at + 8) == (length + 4) << 2) {
        chunks.put(
            file,
            u32(tuple, at) << 32 | u32(tuple, at + 4),
            ByteBuffer.wrap(tuple, at + 12, length));
      }
    }
  }

  /**
   * Is called at each checkpoint's record. A transaction that began after a checkpoint did finds
   * the chunks that it wrote or deleted in the WAL since then, so older ones can go.
   */
  void trim(long redo, long oldestOpen) {
    firstRedo = firstRedo == 0 ? redo : firstRedo;
    if (oldestOpen >= firstRedo && chunks.newBytes() > KEPT_BYTES) {
      chunks.rotate();
      firstRedo = 0;
    }
  }

  /** Forgets them all. It may be used again. */
  @Override
  public void close() {
    chunks.close();
  }
}

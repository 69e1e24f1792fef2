package com.dbw.internal.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Zeroed memory that grows as it is used. Its first megabyte is in the heap, and the rest is mapped
 * from a temporary file. Use one either for bytes or for longs.
 */
public final class SpillBuffer implements AutoCloseable {
  private static final int CHUNK = 1 << 20;

  private final TempFile file = new TempFile();
  private final List<ByteBuffer> chunks = new ArrayList<>(List.of(inHeap(256)));

  /** Returns the long at an index, which counts longs. */
  public long getLong(long index) {
    long position = index * Long.BYTES;
    return chunk(position, Long.BYTES).getLong(offset(position));
  }

  public void putLong(long index, long value) {
    long position = index * Long.BYTES;
    chunk(position, Long.BYTES).putLong(offset(position), value);
  }

  /** Fills the start of an array. */
  void read(long position, byte[] into, int length) {
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, CHUNK - offset(position + done));
      chunk(position + done, part).get(offset(position + done), into, done, part);
    }
  }

  /** Stores the start of an array. */
  void write(long position, byte[] bytes, int length) {
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, CHUNK - offset(position + done));
      chunk(position + done, part).put(offset(position + done), bytes, done, part);
    }
  }

  @Override
  public void close() {
    chunks.clear();
    file.close();
  }

  private ByteBuffer chunk(long position, int length) {
    if (position < CHUNK) {
      ByteBuffer first = chunks.get(0);
      if (position + length > first.capacity()) {
        int capacity = (int) Math.min(CHUNK, 2 * (position + length));
        chunks.set(0, inHeap(capacity).put(first.clear()));
      }
      return chunks.get(0);
    }
    int index = (int) (position / CHUNK);
    while (chunks.size() <= index) {
      chunks.add(file.mapBytes(CHUNK));
    }
    return chunks.get(index);
  }

  private static int offset(long position) {
    return (int) (position & (CHUNK - 1));
  }

  private static ByteBuffer inHeap(int capacity) {
    return ByteBuffer.allocate(capacity).order(ByteOrder.nativeOrder());
  }
}

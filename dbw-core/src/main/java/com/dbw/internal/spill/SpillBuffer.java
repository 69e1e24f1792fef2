package com.dbw.internal.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Zeroed memory that grows as it is used. Its first megabyte is in the heap, and the rest is mapped
 * from a temporary file. It is for longs that are used in no order.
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

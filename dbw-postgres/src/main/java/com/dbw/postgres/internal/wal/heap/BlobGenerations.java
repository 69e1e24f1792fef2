package com.dbw.postgres.internal.wal.heap;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Two {@link DiskBlobStore}s, so that all that was stored before some time can go at once. */
final class BlobGenerations implements AutoCloseable {
  private DiskBlobStore current = new DiskBlobStore();
  private DiskBlobStore previous = new DiskBlobStore();

  byte @Nullable [] get(long relation, long number) {
    byte[] bytes = current.get(relation, number);
    return bytes != null ? bytes : previous.get(relation, number);
  }

  void put(long relation, long number, ByteBuffer bytes) {
    current.put(relation, number, bytes);
  }

  /** Returns the room that has been taken since the last rotation. */
  long newBytes() {
    return current.size();
  }

  /** Drops what was stored before the last call. */
  void rotate() {
    previous.close();
    previous = current;
    current = new DiskBlobStore();
  }

  /** Empties it. It may be used again. */
  @Override
  public void close() {
    current.close();
    previous.close();
  }
}

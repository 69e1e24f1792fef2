package com.dbw.postgres.internal.wal.heap;

import static com.dbw.postgres.internal.wal.log.Bytes.align;

import com.dbw.internal.spill.TempFile;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Byte arrays in a temporary file, keyed by a relation's file and a page or chunk number. */
final class DiskBlobStore implements AutoCloseable {
  private static final int LENGTH_BITS = 22;

  private final TempFile file = new TempFile();
  private final SpillingMap places = new SpillingMap();

  byte @Nullable [] get(long relation, long number) {
    long place = places.get(relation, number);
    if (place == 0) {
      return null;
    }
    byte[] bytes = new byte[length(place)];
    file.read(place >>> LENGTH_BITS, bytes, bytes.length);
    return bytes;
  }

  /** Stores from one byte to a few megabytes, in the old place if there is room. */
  void put(long relation, long number, ByteBuffer bytes) {
    long old = places.get(relation, number);
    int length = bytes.remaining();
    long position =
        room(length) <= room(length(old)) ? old >>> LENGTH_BITS : file.reserve(room(length));
    file.write(position, bytes);
    places.put(relation, number, position << LENGTH_BITS | length);
  }

  long size() {
    return file.size();
  }

  /** Empties it. It may be used again. */
  @Override
  public void close() {
    places.close();
    file.close();
  }

  private static int length(long place) {
    return (int) (place & ((1 << LENGTH_BITS) - 1));
  }

  private static int room(int length) {
    return align(length, 1024);
  }
}

package com.dbw.internal.spill;

import java.util.function.LongPredicate;

/**
 * A multimap from 64-bit hashes to numbers, which may be larger than the heap. It holds no keys:
 * where two keys with one hash would do harm, the caller tests what it finds.
 */
public final class HashIndex implements AutoCloseable {
  /** What a search returns when it finds nothing. */
  public static final long NONE = -1;

  // An entry is three longs, of which the first is the place of the next entry in its bucket.
  private static final int HASH = 1;
  private static final int NUMBER = 2;
  private static final int ENTRY = 3;

  /** The place of each bucket's first entry, or 0; then the entries. */
  private final SpillBuffer longs = new SpillBuffer();

  private final long buckets;
  private long end;

  /** Makes an index that is fast for about so many entries. */
  public HashIndex(long expected) {
    this.buckets = Math.max(1, expected);
    this.end = buckets;
  }

  /** Adds a text to a hash. Start with any number that tells kinds of key apart. */
  public static long hash(long hash, String text) {
    long mixed = (hash ^ (hash >>> 31)) * 0x9E3779B97F4A7C15L + text.length();
    for (int i = 0; i < text.length(); i++) {
      mixed = (Long.rotateLeft(mixed, 23) ^ text.charAt(i)) * 0xBF58476D1CE4E5B9L;
    }
    return mixed ^ (mixed >>> 29);
  }

  /** Adds a number, which must not be negative. */
  public void add(long hash, long number) {
    long bucket = Math.floorMod(hash, buckets);
    longs.putLong(end, longs.getLong(bucket));
    longs.putLong(end + HASH, hash);
    longs.putLong(end + NUMBER, number);
    longs.putLong(bucket, end);
    end += ENTRY;
  }

  /** Returns the number that was last added under a hash, or {@link #NONE}. */
  public long get(long hash) {
    return search(hash, number -> true, false);
  }

  /** Returns the last added number that passes a test, or {@link #NONE}. */
  public long get(long hash, LongPredicate test) {
    return search(hash, test, false);
  }

  /** Removes and returns the last added number that passes a test, or returns {@link #NONE}. */
  public long remove(long hash, LongPredicate test) {
    return search(hash, test, true);
  }

  @Override
  public void close() {
    longs.close();
  }

  private long search(long hash, LongPredicate test, boolean remove) {
    long link = Math.floorMod(hash, buckets);
    for (long entry; (entry = longs.getLong(link)) != 0; link = entry) {
      long number = longs.getLong(entry + NUMBER);
      if (longs.getLong(entry + HASH) == hash && test.test(number)) {
        if (remove) {
          longs.putLong(link, longs.getLong(entry));
        }
        return number;
      }
    }
    return NONE;
  }
}

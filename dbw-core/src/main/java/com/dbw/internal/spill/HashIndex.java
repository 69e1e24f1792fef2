package com.dbw.internal.spill;

import java.util.function.LongPredicate;

/**
 * A multimap from 64-bit hashes to numbers, which may be larger than the heap. It holds no keys:
 * where two keys with one hash would do harm, the caller tests what it finds.
 */
public final class HashIndex implements AutoCloseable {
  /** What a search returns when it finds nothing. */
  public static final long NONE = -1;

  // An entry is two longs, which keeps a million within 20 MB. The first has the lower 32 bits of
  // its
  // number, and then the place of the next entry in its bucket. The second has the lower 48 bits of
  // its hash, to which the choice of bucket adds, and then 16 more of its number.
  private static final int HASH = 1;
  private static final int ENTRY = 2;
  private static final long PLACE = 0xFFFF_FFFFL;

  /** The place of each bucket's first entry, or 0; then the entries. */
  private final SpillBuffer longs = new SpillBuffer();

  private final long buckets;
  private long end;

  /** Makes an index that is fast for about so many entries. */
  public HashIndex(long expected) {
    this.buckets = Math.max(1, expected / 2);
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

  /** Adds a number, which must not be negative, and may have 48 bits. */
  public void add(long hash, long number) {
    long bucket = Math.floorMod(hash, buckets);
    longs.putLong(end, (number << 32) | longs.getLong(bucket));
    longs.putLong(end + HASH, (hash << 16) | (number >>> 32));
    int place = Math.toIntExact(end);
    longs.putLong(bucket, place);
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
    for (long entry; (entry = longs.getLong(link) & PLACE) != 0; link = entry) {
      long second = longs.getLong(entry + HASH);
      long number = ((second & 0xFFFF) << 32) | (longs.getLong(entry) >>> 32);
      if ((second & ~0xFFFFL) == hash << 16 && test.test(number)) {
        if (remove) {
          longs.putLong(link, (longs.getLong(link) & ~PLACE) | (longs.getLong(entry) & PLACE));
        }
        return number;
      }
    }
    return NONE;
  }
}

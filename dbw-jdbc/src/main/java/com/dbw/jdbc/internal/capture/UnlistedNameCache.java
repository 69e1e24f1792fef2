package com.dbw.jdbc.internal.capture;

import com.dbw.TableName;
import com.dbw.internal.cache.BoundedCache;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Remembers, for names that the table list does not cover, whether a write to them reaches a
 * watched table. Asking the database before each write would double its round trips. Another client
 * can change the answer at any time, so an answer is used for one second only. Thread-safe.
 */
public final class UnlistedNameCache {
  private static final long VALID_NANOS = TimeUnit.SECONDS.toNanos(1);

  private volatile BoundedCache<Key, Entry> entries = new BoundedCache<>();

  private record Key(String url, TableName name) {}

  /** One answer of the database. */
  static final class Entry {
    /** A watched table that the name leads to, or null if there is none. */
    final @Nullable TableName watched;

    private final long expiry = System.nanoTime() + VALID_NANOS;
    private volatile boolean wasReused;

    private Entry(@Nullable TableName watched) {
      this.watched = watched;
    }

    /** Tells whether the answer may still be used, and notes that it then is. */
    boolean reuse() {
      boolean isValid = System.nanoTime() - expiry < 0;
      if (isValid && !wasReused) {
        wasReused = true;
      }
      return isValid;
    }

    /** Tells whether a write has passed uncaptured on the strength of this answer alone. */
    boolean hasLetWritesPass() {
      return watched == null && wasReused;
    }
  }

  /** Tells whether a write to these names may run uncaptured without asking the database. */
  public boolean areUnrelated(String url, List<TableName> names) {
    for (TableName name : names) {
      Entry entry = find(url, name);
      if (entry == null || entry.watched != null || !entry.reuse()) {
        return false;
      }
    }
    return true;
  }

  /**
   * Tells whether the last answer for a name, however old, was that it leads to no watched table.
   */
  public boolean wasUnrelated(String url, TableName name) {
    Entry entry = find(url, name);
    return entry != null && entry.watched == null;
  }

  @Nullable Entry find(String url, TableName name) {
    return entries.find(new Key(url, name));
  }

  Entry put(String url, TableName name, @Nullable TableName watched) {
    return entries.put(new Key(url, name), new Entry(watched));
  }

  void clear() {
    entries = new BoundedCache<>();
  }
}

package com.dbw.postgres.internal.wal.heap;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Every heap page that the WAL has changed. The least recently used go to a temporary file. */
final class HeapPageCache implements AutoCloseable {
  /** Each takes about 12 kB. A smaller heap gets fewer. */
  private static final long MAX_IN_MEMORY = Math.min(8192, Runtime.getRuntime().maxMemory() >> 16);

  private final Map<Key, HeapPage> recent = new LinkedHashMap<>(16, 0.75f, true);
  private final BlobGenerations disk = new BlobGenerations();

  /** How often it has been trimmed. */
  private int generation;

  private Key lastKey = new Key(0, 0);
  private @Nullable HeapPage last;

  private record Key(long file, int number) {
    // Written out: a record's generated methods are slow under C1, the only JIT that the CLI uses.
    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key that && file == that.file && number == that.number;
    }

    @Override
    public int hashCode() {
      return 8191 * (int) file + number;
    }
  }

  /** Returns a page, which is valid until the next call. */
  HeapPage get(long file, int number) {
    if (last != null && file == lastKey.file && number == lastKey.number) {
      return last;
    }
    Key key = new Key(file, number);
    HeapPage page = recent.get(key);
    if (page == null) {
      page = recent.size() < MAX_IN_MEMORY ? new HeapPage() : evict();
      byte[] packed = disk.get(file, number);
      if (packed != null) {
        page.unpack(packed);
      }
      recent.put(key, page);
    }
    page.generation = generation;
    lastKey = key;
    last = page;
    return page;
  }

  /**
   * Is called at each checkpoint's record, and drops the pages that were last changed before the
   * previous one. That was before this checkpoint began, so their next change brings a new image.
   */
  void trim() {
    last = null;
    recent.values().removeIf(page -> page.generation != generation);
    generation++;
    disk.rotate();
  }

  /** Forgets them all. It may be used again. */
  @Override
  public void close() {
    last = null;
    recent.clear();
    disk.close();
  }

  private HeapPage evict() {
    Key oldest = recent.keySet().iterator().next();
    HeapPage page = Objects.requireNonNull(recent.remove(oldest));
    disk.put(oldest.file, oldest.number, page.pack());
    page.clear();
    return page;
  }
}

package com.dbw.postgres.internal.wal.heap;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Every page that the log has told of. Those not used lately wait on disk. */
final class HeapPageCache implements AutoCloseable {
  /** Each takes about 12 kB. A smaller heap gets fewer. */
  private static final long MOST_IN_MEMORY = Math.min(8192, Runtime.getRuntime().maxMemory() >> 16);

  private final Map<Key, HeapPage> recent = new LinkedHashMap<>(16, 0.75f, true);
  private final DiskBlobStore shelf = new DiskBlobStore();
  private Key lastKey = new Key(0, 0);
  private @Nullable HeapPage last;

  private record Key(long file, int number) {
    // Written out, since a record's own are slow under the CLI's compiler.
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
      page = recent.size() < MOST_IN_MEMORY ? new HeapPage() : evict();
      byte[] packed = shelf.get(file, number);
      if (packed != null) {
        page.unpack(packed);
      }
      recent.put(key, page);
    }
    lastKey = key;
    last = page;
    return page;
  }

  /** Forgets them all. It may be used again. */
  @Override
  public void close() {
    last = null;
    recent.clear();
    shelf.close();
  }

  private HeapPage evict() {
    Key oldest = recent.keySet().iterator().next();
    HeapPage page = Objects.requireNonNull(recent.remove(oldest));
    shelf.put(oldest.file, oldest.number, page.pack());
    page.clear();
    return page;
  }
}

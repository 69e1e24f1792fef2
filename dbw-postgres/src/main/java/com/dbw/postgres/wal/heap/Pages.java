package com.dbw.postgres.wal.heap;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Every page that the log has told of. Those not used lately wait on disk. */
final class Pages implements AutoCloseable {
  private static final int MOST_IN_MEMORY = 512;

  private final Map<Key, Page> recent = new LinkedHashMap<>(16, 0.75f, true);
  private final Shelf shelf = new Shelf();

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

  Page get(long file, int number) {
    Page page = recent.get(new Key(file, number));
    if (page == null) {
      ByteBuffer packed = shelf.get(file, number);
      page = packed == null ? new Page() : Page.unpack(packed);
      put(file, number, page);
    }
    return page;
  }

  void put(long file, int number, Page page) {
    recent.put(new Key(file, number), page);
    if (recent.size() > MOST_IN_MEMORY) {
      Map.Entry<Key, Page> oldest = recent.entrySet().iterator().next();
      shelf.put(oldest.getKey().file, oldest.getKey().number, oldest.getValue().pack());
      recent.remove(oldest.getKey());
    }
  }

  /** Forgets them all. It may be used again. */
  @Override
  public void close() {
    recent.clear();
    shelf.close();
  }
}

package com.dbw.internal.spill;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Zeroed memory that grows as it is used. At most 2 MB of it are in the heap, and the rest is in a
 * temporary file. Unlike a {@link SpillBuffer}, that rest does not count as the process's memory,
 * but a jump to it costs a system call. Use one either for bytes or for longs.
 */
public final class PagedBuffer implements AutoCloseable {
  private static final int PAGE = 4096;
  private static final int SLOTS = 512;

  private final TempFile file = new TempFile();

  /** Page n can only be in slot n modulo their number. */
  private final @Nullable Page[] slots = new Page[SLOTS];

  private long written;

  private static final class Page {
    final ByteBuffer bytes = ByteBuffer.allocate(PAGE).order(ByteOrder.nativeOrder());
    long start;
    boolean isChanged;
  }

  /** Returns the long at an index, which counts longs. */
  public long getLong(long index) {
    long position = index * Long.BYTES;
    return page(position, false).getLong(offset(position));
  }

  public void putLong(long index, long value) {
    long position = index * Long.BYTES;
    page(position, true).putLong(offset(position), value);
  }

  /** Fills the start of an array. */
  void read(long position, byte[] into, int length) {
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, PAGE - offset(position + done));
      page(position + done, false).get(offset(position + done), into, done, part);
    }
  }

  /** Stores the start of an array. */
  void write(long position, byte[] bytes, int length) {
    for (int done = 0, part; done < length; done += part) {
      part = Math.min(length - done, PAGE - offset(position + done));
      page(position + done, true).put(offset(position + done), bytes, done, part);
    }
  }

  @Override
  public void close() {
    Arrays.fill(slots, null);
    file.close();
  }

  private ByteBuffer page(long position, boolean toChange) {
    int slot = (int) (position / PAGE % SLOTS);
    long start = position - offset(position);
    Page page = slots[slot];
    if (page == null) {
      page = new Page();
      page.start = start;
      slots[slot] = page;
    } else if (page.start != start) {
      replace(page, start);
    }
    page.isChanged |= toChange;
    return page.bytes;
  }

  private void replace(Page page, long start) {
    if (page.isChanged) {
      // What a write beyond the end skips reads as zeros.
      file.write(page.start, page.bytes.clear());
      written = Math.max(written, page.start + PAGE);
    }
    if (start < written) {
      file.read(start, page.bytes.array(), PAGE);
    } else {
      Arrays.fill(page.bytes.array(), (byte) 0);
    }
    page.start = start;
    page.isChanged = false;
  }

  private static int offset(long position) {
    return (int) (position & (PAGE - 1));
  }
}

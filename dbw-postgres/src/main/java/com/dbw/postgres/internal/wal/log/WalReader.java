package com.dbw.postgres.internal.wal.log;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;

import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads records one after another, and says why it stops. */
public final class WalReader {
  private static final int PAGE = WalSegments.PAGE;
  static final int CHUNK = 1 << 20;
  private static final int SHORT_HEADER = 24;
  private static final int STARTS_WITH_CONTINUATION = 1;
  private static final int OVERWRITES_CONTINUATION = 8;
  private static final int PREVIOUS_LINK = 8;

  private final WalInput segments;
  private final WalRecord record;
  private final byte[] chunk = new byte[CHUNK];
  private final CRC32C crc = new CRC32C();
  private final boolean checksums;
  private long end;
  private byte[] joined = new byte[4 * PAGE];
  private long chunkStart = -1;
  private int chunkLength;
  private long page = -1;
  private long position;
  private long previous;
  private boolean hasPartOfRecord;
  private Stop stop = new Stop(0, Cause.UNWRITTEN);

  /** Why no record could be read at a position. */
  public enum Cause {
    /** The position up to which the server has written is reached. */
    END,
    /** The segment's file is not there. */
    MISSING,
    /** There are only zeros. */
    UNWRITTEN,
    /** The page holds older WAL, as a segment does that the server keeps for later use. */
    RECYCLED,
    /** The page holds newer WAL, so its own is gone. */
    OVERWRITTEN,
    /** The file ends before the segment does. */
    TRUNCATED,
    /** A record starts, but the page on which it should go on is blank or holds older WAL. */
    UNFINISHED,
    /** A checksum, a length or a link to the previous record is wrong. */
    DAMAGED
  }

  /** Where and why the reader stopped. */
  public record Stop(long position, Cause cause) {}

  /**
   * Makes a reader.
   *
   * @param checksums false for a second pass, which needs none: a page that the server has reused
   *     since the first has another address
   */
  public WalReader(WalInput segments, boolean checksums) {
    this.checksums = checksums;
    this.segments = segments;
    this.record = new WalRecord(WalSegments.major(segments.magic()));
    this.end = segments.end();
  }

  /** Goes to the start of a record, or to the first record that starts on or after a page. */
  public void seek(long lsn) {
    position = lsn;
    previous = 0;
  }

  /**
   * Takes up the end of an input that has grown.
   *
   * @param more what follows the old end, up to the new one or to the next multiple of {@link
   *     #CHUNK}; null if that has not been read
   */
  void extend(byte @Nullable [] more) {
    if (chunkStart == (end & -CHUNK)) {
      if (more == null) {
        chunkStart = -1;
        page = -1;
      } else {
        System.arraycopy(more, 0, chunk, offset(end), more.length);
      }
    }
    end = segments.end();
  }

  /** Returns the position after the last record. */
  public long position() {
    return position;
  }

  public Stop stop() {
    return stop;
  }

  /** Tells whether the last {@link #next} found any bytes of a record before it stopped. */
  public boolean hasPartOfRecord() {
    return hasPartOfRecord;
  }

  /** Returns the next record, which is valid until the next call; or null, with a {@link #stop}. */
  public @Nullable WalRecord next() {
    while (true) {
      hasPartOfRecord = false;
      if (position >= end) {
        return stop(position, Cause.END);
      } else if (!open(position & -PAGE)) {
        return null;
      } else if (position == page) {
        int leftOver = has(STARTS_WITH_CONTINUATION) ? i32(chunk, offset(page) + 16) : 0;
        if (leftOver < 0 || (leftOver > 0 && previous != 0)) {
          return stop(position, Cause.DAMAGED);
        }
        position = Math.min(page + PAGE, (page + headerSize(page) + leftOver + 7) & -8);
        continue;
      }
      int at = offset(position);
      int length = i32(chunk, at);
      int room = (int) (page + PAGE - position);
      hasPartOfRecord = length != 0 || !isBlank(at, room);
      if (length < WalRecord.HEADER) {
        return stop(position, hasPartOfRecord ? Cause.DAMAGED : Cause.UNWRITTEN);
      } else if (length <= room) {
        return accept(chunk, at, length, position + length);
      }
      int have = join(at, room, length);
      if (have == length) {
        return accept(joined, 0, length, page + headerSize(page) + i32(chunk, offset(page) + 16));
      } else if (have < 0) {
        return null;
      }
      position = page; // a crash left the record unfinished, and the log goes on here
    }
  }

  /** Returns the first page from a position on that belongs to the log, or -1. */
  public long nextPage(long from) {
    Stop first = stop;
    long at = (from + PAGE - 1) & -PAGE;
    while (at >= 0 && at < end && !open(at)) {
      boolean restIsLost =
          stop.cause == Cause.MISSING
              || stop.cause == Cause.TRUNCATED
              || ((stop.cause == Cause.RECYCLED || stop.cause == Cause.OVERWRITTEN)
                  && at == segments.start(at));
      at = restIsLost ? segments.segmentAfter(at) : at + PAGE;
    }
    stop = first;
    return at < end ? at : -1;
  }

  /**
   * Copies a record that spans pages into {@code joined}. Returns its length; less if a crash left
   * it unfinished and the server wrote on over it; or -1 after a stop.
   */
  private int join(int at, int room, int length) {
    System.arraycopy(chunk, at, joined, 0, room);
    int have = room;
    while (have < length) {
      if (page + PAGE >= end) {
        // A server writes up to the end of a record or of a page, and never stops elsewhere.
        stop(position, end % PAGE == 0 && !overlapsNextRecord(room) ? Cause.END : Cause.DAMAGED);
        return -1;
      } else if (chunkStart + chunkLength < page + PAGE) {
        stop(position, Cause.TRUNCATED);
        return -1;
      } else if (!open(page + PAGE)) {
        if (overlapsNextRecord(room)) {
          stop = new Stop(position, Cause.DAMAGED);
        } else if (stop.cause == Cause.UNWRITTEN || stop.cause == Cause.RECYCLED) {
          stop = new Stop(stop.position, Cause.UNFINISHED);
        }
        return -1;
      } else if (has(OVERWRITES_CONTINUATION)) {
        return have;
      } else if (!has(STARTS_WITH_CONTINUATION) || i32(chunk, offset(page) + 16) != length - have) {
        stop(position, Cause.DAMAGED);
        return -1;
      }
      int part = Math.min(length - have, PAGE - headerSize(page));
      // Grown as pages arrive, since a damaged length may be anything.
      if (have + part > joined.length) {
        joined = Arrays.copyOf(joined, (int) Math.min(length, 2L * joined.length));
      }
      System.arraycopy(chunk, offset(page) + headerSize(page), joined, have, part);
      have += part;
    }
    return have;
  }

  /**
   * Tells whether the first bytes of the record being joined hold the header of the next record,
   * which links back to it. Then its length is wrong, and it does not really go on in a later page.
   */
  private boolean overlapsNextRecord(int available) {
    for (int link = WalRecord.HEADER + PREVIOUS_LINK; link + Long.BYTES <= available; link += 8) {
      if (i64(joined, link) == position) {
        return true;
      }
    }
    return false;
  }

  private @Nullable WalRecord accept(byte[] bytes, int at, int length, long after) {
    if (after > end
        || (checksums && !isIntact(bytes, at, length))
        || (previous != 0 && i64(bytes, at + PREVIOUS_LINK) != previous)
        || !record.parse(position, bytes, at, length)) {
      return stop(position, Cause.DAMAGED);
    }
    previous = position;
    position = record.isSwitch() ? segments.start(after + segments.size() - 1) : (after + 7) & -8;
    return record;
  }

  private boolean isIntact(byte[] bytes, int at, int length) {
    crc.reset();
    crc.update(bytes, at + WalRecord.HEADER, length - WalRecord.HEADER);
    crc.update(bytes, at, 20);
    return (int) crc.getValue() == i32(bytes, at + 20);
  }

  private boolean open(long address) {
    if (address == page) {
      return true;
    }
    page = -1;
    if ((address & -CHUNK) != chunkStart) {
      chunkStart = address & -CHUNK;
      chunkLength = segments.read(chunkStart, chunk, CHUNK);
      Arrays.fill(chunk, Math.max(chunkLength, 0), CHUNK, (byte) 0);
    }
    int at = offset(address);
    boolean hasMagic = u16(chunk, at) == segments.magic();
    long stated = i64(chunk, at + 8);
    if (chunkLength < 0) {
      stop(address, Cause.MISSING);
    } else if (chunkLength < at + WalSegments.LONG_HEADER) {
      stop(chunkStart + chunkLength, Cause.TRUNCATED);
    } else if (hasMagic && stated == address) {
      page = address;
    } else if (hasMagic
        && segments.start(address - stated) == address - stated
        && linksToBefore(address, stated)) {
      stop(address, Long.compareUnsigned(stated, address) < 0 ? Cause.RECYCLED : Cause.OVERWRITTEN);
    } else {
      stop(address, isBlank(at, PAGE) ? Cause.UNWRITTEN : Cause.DAMAGED);
    }
    return page == address;
  }

  /**
   * Tells whether the first record of a page, if one starts there, links to a record before the
   * address that the page states. A page's header has no checksum, so without this test one flipped
   * bit in the address would make a current page look like a recycled one.
   */
  private boolean linksToBefore(long address, long stated) {
    int at = offset(address);
    long link = ((headerSize(address) + u32(chunk, at + 16) + 7) & -8) + PREVIOUS_LINK;
    return link + Long.BYTES > PAGE || i64(chunk, at + (int) link) < stated;
  }

  private @Nullable WalRecord stop(long at, Cause cause) {
    boolean isCut = page >= 0 && chunkStart + chunkLength < page + PAGE && cause != Cause.END;
    stop = isCut ? new Stop(chunkStart + chunkLength, Cause.TRUNCATED) : new Stop(at, cause);
    return null;
  }

  private boolean isBlank(int at, int length) {
    return chunk[at] == 0 && Arrays.equals(chunk, at, at + length - 1, chunk, at + 1, at + length);
  }

  private boolean has(int flag) {
    return (u16(chunk, offset(page) + 2) & flag) != 0;
  }

  private int headerSize(long address) {
    return address == segments.start(address) ? WalSegments.LONG_HEADER : SHORT_HEADER;
  }

  private int offset(long lsn) {
    return (int) (lsn - chunkStart);
  }
}

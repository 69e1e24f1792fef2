package com.dbw.postgres.internal.wal.log;

import static com.dbw.postgres.internal.wal.log.Bytes.i32;
import static com.dbw.postgres.internal.wal.log.Bytes.i64;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static com.dbw.postgres.internal.wal.log.Bytes.u32;
import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A parsed WAL record. The reader reuses one object for all records. */
public final class WalRecord {
  public static final int XLOG = 0;
  public static final int TRANSACTION = 1;
  public static final int STORAGE = 2;

  public static final int HEAP2 = 9;
  public static final int HEAP = 10;
  static final int HEADER = 24;

  private static final int DATABASE = 4;
  private static final int STANDBY = 8;
  private static final int RUNNING_TRANSACTIONS = 0x10;
  private static final int ONLINE_CHECKPOINT = 0x10;
  private static final int ASSIGNMENT = 0x50;
  private static final int CREATE_FILE = 0x10;
  private static final int TRUNCATE_FILE = 0x20;
  private static final int FIRST_INDEX = 11;
  private static final int LAST_INDEX = 14;
  private static final int LAST_BLOCK = 32;
  private static final int TOP_LEVEL_XID = 252;
  private static final int ORIGIN = 253;
  private static final int LONG_DATA = 254;
  private static final int SHORT_DATA = 255;

  private final int major;
  private final Block[] blocks = new Block[LAST_BLOCK + 1];
  private byte[] bytes = {};
  private long lsn;
  private int start;
  private int blockCount;
  private int main;
  private int mainLength;

  WalRecord(int major) {
    this.major = major;
    Arrays.setAll(blocks, i -> new Block());
  }

  /** Returns one number for a relation's file in a database. */
  public static long file(long tablespace, long node) {
    return tablespace << 32 | node;
  }

  public int major() {
    return major;
  }

  public long lsn() {
    return lsn;
  }

  /** Returns the transaction or subtransaction that wrote it, or 0. */
  public int xid() {
    return i32(bytes, start + 4);
  }

  public int manager() {
    return u8(bytes, start + 17);
  }

  /** Returns the four bits whose meaning the manager decides. */
  public int info() {
    return u8(bytes, start + 16) & 0xF0;
  }

  public byte[] bytes() {
    return bytes;
  }

  /**
   * Returns where a part of the main data is in {@link #bytes}, or throws {@link
   * UndecodableException}.
   */
  public int main(int offset, long length) {
    UndecodableException.unless(offset >= 0 && length >= 0 && offset + length <= mainLength);
    return main + offset;
  }

  public int mainLength() {
    return mainLength;
  }

  /** Returns four bytes of the main data. */
  public int mainInt(int offset) {
    return i32(bytes, main(offset, 4));
  }

  /** Returns eight bytes of the main data. */
  public long mainLong(int offset) {
    return i64(bytes, main(offset, 8));
  }

  public int blockCount() {
    return blockCount;
  }

  public Block block(int index) {
    return blocks[index];
  }

  /** Tells whether it ends a checkpoint, of a running server or at a shutdown. */
  public boolean isCheckpoint() {
    return manager() == XLOG && info() <= ONLINE_CHECKPOINT;
  }

  /** Returns where a checkpoint began. A page's first change after that comes with an image. */
  public long redo() {
    return mainLong(0);
  }

  /** Tells whether it is the server's periodic note of the transactions that are running. */
  public boolean isRunningTransactions() {
    return manager() == STANDBY && info() == RUNNING_TRANSACTIONS;
  }

  /** Returns, of such a note, the id before which every transaction has ended. */
  public int oldestRunningXid() {
    return mainInt(16);
  }

  /** Tells whether it names the transaction to which some subtransactions belong. */
  public boolean isAssignment() {
    return manager() == TRANSACTION && (info() & 0x70) == ASSIGNMENT;
  }

  /** Tells whether it makes a database, drops it, or moves it to another tablespace. */
  public boolean isDatabaseOperation(long database) {
    return manager() == DATABASE && mainInt(0) == (int) database;
  }

  /**
   * Returns the file of a database that it makes, or 0. Free space and visibility maps do not
   * count.
   */
  public long createdFile(long database) {
    return manager() == STORAGE && info() == CREATE_FILE && mainInt(12) == 0
        ? fileAt(0, database)
        : 0;
  }

  /** Returns the file of a database that it cuts down to nothing, or 0. */
  public long emptiedFile(long database) {
    return manager() == STORAGE && info() == TRUNCATE_FILE && mainInt(0) == 0
        ? fileAt(4, database)
        : 0;
  }

  private long fileAt(int offset, long database) {
    int at = main(offset, 12);
    return u32(bytes, at + 4) == database ? file(u32(bytes, at), u32(bytes, at + 8)) : 0;
  }

  boolean isSwitch() {
    return manager() == XLOG && info() == 0x40;
  }

  /**
   * Parses the headers, and tells whether their lengths add up to the record's. Those of index
   * records are skipped.
   */
  boolean parse(long position, byte[] source, int from, int length) {
    lsn = position;
    bytes = source;
    start = from;
    blockCount = 0;
    mainLength = 0;
    if (manager() >= FIRST_INDEX && manager() <= LAST_INDEX) {
      return true;
    }
    int at = from + HEADER;
    long payload = 0;
    try {
      while (at + payload < from + length && mainLength == 0) {
        int id = u8(bytes, at++);
        if (id == SHORT_DATA || id == LONG_DATA) {
          mainLength = id == SHORT_DATA ? u8(bytes, at) : i32(bytes, at);
          at += id == SHORT_DATA ? 1 : 4;
          payload += Integer.toUnsignedLong(mainLength);
        } else if (id == ORIGIN || id == TOP_LEVEL_XID) {
          at += id == ORIGIN ? 2 : 4;
        } else if (id <= LAST_BLOCK) {
          Block block = blocks[blockCount];
          at = block.parse(id, at);
          payload += block.imageLength + block.dataLength;
          blockCount++;
        } else {
          return false;
        }
      }
    } catch (IndexOutOfBoundsException e) {
      return false;
    }
    main = at;
    for (int i = 0; i < blockCount; i++) {
      blocks[i].data = main + blocks[i].imageLength;
      main = blocks[i].data + blocks[i].dataLength;
    }
    return at + payload == from + length;
  }

  /** A page that the record changes. */
  public final class Block {
    private static final int HAS_IMAGE = 0x10;
    private static final int WILL_INIT = 0x40;
    private static final int SAME_FILE = 0x80;

    private int id;
    private int flags;
    private long database;
    private long file;
    private int number;
    private int data;
    private int dataLength;
    private int imageLength;
    private int holeOffset;
    private int holeLength;
    private @Nullable Compression compression;

    public int id() {
      return id;
    }

    /** Tells whether it holds rows of this database, and is not a page of one of a table's maps. */
    public boolean isMainForkIn(long wanted) {
      return (flags & 0x0F) == 0 && database == wanted;
    }

    /** Tells whether the record starts it anew. */
    public boolean isNew() {
      return (flags & WILL_INIT) != 0;
    }

    public long file() {
      return file;
    }

    public int number() {
      return number;
    }

    /** Returns where its data is in the record's bytes. */
    public int data() {
      return data;
    }

    public int dataLength() {
      return dataLength;
    }

    public boolean hasImage() {
      return (flags & HAS_IMAGE) != 0;
    }

    /** Returns the page as the record left it, or throws {@link UndecodableException}. */
    public byte[] image() {
      int size = WalSegments.PAGE - holeLength;
      UndecodableException.unless(holeLength >= 0 && holeOffset <= size);
      int at = data - imageLength;
      byte[] source =
          compression == null ? bytes : compression.expand(bytes, at, imageLength, size);
      int from = compression == null ? at : 0;
      byte[] page = new byte[WalSegments.PAGE];
      System.arraycopy(source, from, page, 0, holeOffset);
      System.arraycopy(source, from + holeOffset, page, holeOffset + holeLength, size - holeOffset);
      return page;
    }

    private int parse(int blockId, int from) {
      id = blockId;
      flags = u8(bytes, from);
      dataLength = u16(bytes, from + 1);
      imageLength = 0;
      int at = hasImage() ? parseImage(from + 3) : from + 3;
      if ((flags & SAME_FILE) != 0) {
        database = blocks[blockCount - 1].database;
        file = blocks[blockCount - 1].file;
      } else {
        database = u32(bytes, at + 4);
        file = WalRecord.file(u32(bytes, at), u32(bytes, at + 8));
        at += 12;
      }
      number = i32(bytes, at);
      return at + 4;
    }

    private int parseImage(int at) {
      imageLength = u16(bytes, at);
      holeOffset = u16(bytes, at + 2);
      int info = u8(bytes, at + 4);
      int method = major < 15 ? (info & 2) << 1 : info & 0x1C;
      compression =
          switch (method) {
            case 0 -> null;
            case 4 -> Compression.PGLZ;
            case 8 -> Compression.LZ4;
            default -> Compression.ZSTD;
          };
      if (method != 0 && (info & 1) != 0) {
        holeLength = u16(bytes, at + 5);
        return at + 7;
      }
      holeLength = method == 0 ? WalSegments.PAGE - imageLength : 0;
      return at + 5;
    }
  }
}

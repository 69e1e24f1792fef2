package com.dbw.postgres.internal.wal.heap;

import static com.dbw.postgres.internal.wal.log.Bytes.align;
import static com.dbw.postgres.internal.wal.log.Bytes.u16;
import static com.dbw.postgres.internal.wal.log.Bytes.u8;

import com.dbw.Operation.Kind;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.log.WalRecord.Block;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns heap records into old and new tuples. At default settings a record does not hold the old
 * tuple. But a page's first change after each checkpoint is logged with an image of the whole page,
 * so keeping that page up to date yields the old tuple of every later change.
 */
public final class HeapDecoder implements AutoCloseable {
  private static final int INSERT = 0x00;
  private static final int DELETE = 0x10;
  private static final int UPDATE = 0x20;
  private static final int HOT_UPDATE = 0x40;
  private static final int CONFIRM = 0x50;
  private static final int MULTI_INSERT = 0x50;
  private static final int TUPLE_HEADER = 5;

  private final long database;
  private final Listener listener;
  private final HeapPageCache pages = new HeapPageCache();
  private final ToastChunks toast = new ToastChunks();
  private final Map<Integer, Change> speculative = new HashMap<>();

  /** What a file's records are read for. */
  public enum Use {
    ROWS,
    TOAST,
    NONE
  }

  /**
   * A changed tuple. One that does not apply, or is not known, is null.
   *
   * @param keyOnly whether the old tuple has NULL in place of all but its key
   */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  public record Change(
      Kind kind, long file, byte @Nullable [] before, boolean keyOnly, byte @Nullable [] after) {}

  /** Takes the changes, whether they will be committed or not. */
  public interface Listener {
    Use use(long file);

    void changed(WalRecord record, Change change);

    /** Tells whether a file has any record that {@link #needsPage}. */
    default boolean needsPages(long file) {
      return true;
    }

    /** Takes a record that writes or deletes a part of an out-of-line value. */
    default void changedToast(WalRecord record) {}

    /** Takes a record that changes rows of a file that has no use. */
    default void skipped(WalRecord record, long file) {}
  }

  public HeapDecoder(long database, Listener listener) {
    this.database = database;
    this.listener = listener;
  }

  public ToastChunks toast() {
    return toast;
  }

  /**
   * Tells whether a record inserts, updates or deletes in a database. Its first block says where.
   */
  public static boolean changesRows(WalRecord record, long database) {
    int operation = record.info() & 0x70;
    return (record.manager() == WalRecord.HEAP
            ? operation <= HOT_UPDATE
            : record.manager() == WalRecord.HEAP2 && operation == MULTI_INSERT)
        && record.blockCount() > 0
        && record.block(0).isMainForkIn(database);
  }

  /**
   * Tells whether a record that changes rows lacks its old or new tuple. None does under {@code
   * wal_level=logical} with {@code REPLICA IDENTITY FULL}, and then no page need be kept.
   */
  public static boolean needsPage(WalRecord record) {
    int operation = record.manager() == WalRecord.HEAP ? record.info() & 0x70 : INSERT;
    int flags = operation == INSERT ? 0 : record.bytes()[record.main(7, 1)];
    return operation == DELETE
        ? (flags & 0x02) == 0
        : record.block(0).dataLength() == 0 || (operation != INSERT && (flags & 0x64) != 0x04);
  }

  /** Follows a record of any kind, or throws {@link UndecodableException}. */
  public void read(WalRecord record) {
    int manager = record.manager();
    if (manager != WalRecord.HEAP && manager != WalRecord.HEAP2 && manager != WalRecord.XLOG) {
      return;
    }
    Block target = null;
    Block source = null;
    for (int i = 0; i < record.blockCount(); i++) {
      Block block = record.block(i);
      if (block.isMainForkIn(database) && listener.use(block.file()) != Use.NONE) {
        loadImage(block);
        target = block.id() == 0 ? block : target;
        source = block.id() == 1 ? block : source;
      }
    }
    int operation = record.info() & 0x70;
    if (target == null) {
      if (changesRows(record, database)) {
        listener.skipped(record, record.block(0).file());
      }
    } else if (manager == WalRecord.HEAP2 && operation == MULTI_INSERT) {
      multiInsert(record, target);
    } else if (manager == WalRecord.HEAP) {
      if (operation <= DELETE && listener.use(target.file()) == Use.TOAST) {
        listener.changedToast(record);
      }
      switch (operation) {
        case INSERT -> insert(record, target);
        case DELETE -> delete(record, target);
        case UPDATE, HOT_UPDATE -> update(record, target, source == null ? target : source);
        case CONFIRM -> report(record, speculative.remove(record.xid()));
        default -> {} // locks, and statistics that are written in place
      }
    }
  }

  /**
   * Takes a checkpoint, and drops what no change from here on can need. Without this, a reader that
   * never ends would keep every page that was ever written.
   *
   * @param oldestOpen where the oldest transaction began whose values are still to be decoded
   */
  public void trim(long redo, long oldestOpen) {
    pages.trim();
    toast.trim(redo, oldestOpen);
  }

  /** Forgets everything, as is needed after a gap. It may be used again. */
  @Override
  public void close() {
    pages.close();
    toast.close();
    speculative.clear();
  }

  private void loadImage(Block block) {
    if (listener.use(block.file()) == Use.TOAST) {
      if (block.hasImage()) {
        toast.addAll(block.file(), block.image());
      }
    } else if (usesImage(block)) {
      byte[] image = block.image();
      if (HeapPage.holdsTuples(image)) {
        page(block).load(image);
      }
    } else if (block.isNew() && listener.needsPages(block.file())) {
      page(block).clear();
    }
  }

  private void insert(WalRecord record, Block block) {
    byte[] bytes = record.bytes();
    int main = record.main(0, 3);
    Change change = inserted(block, u16(bytes, main), bytes, block.data(), block.dataLength());
    if ((bytes[main + 2] & 0x04) != 0 && change != null) { // ON CONFLICT may still take it back
      speculative.put(record.xid(), change);
    } else {
      report(record, change);
    }
  }

  private void multiInsert(WalRecord record, Block block) {
    byte[] bytes = record.bytes();
    int count = u16(bytes, record.main(2, 2));
    int offset = 0;
    for (int i = 0; i < count; i++) {
      int slot = (record.info() & 0x80) != 0 ? i + 1 : u16(bytes, record.main(4 + 2 * i, 2));
      int length = 0;
      if (!usesImage(block)) {
        UndecodableException.unless(offset + 2 <= block.dataLength());
        length = TUPLE_HEADER + u16(bytes, block.data() + offset);
        UndecodableException.unless(offset + 2 + length <= block.dataLength());
      }
      report(record, inserted(block, slot, bytes, block.data() + offset + 2, length));
      offset = align(offset + 2 + length, 2);
    }
  }

  private @Nullable Change inserted(Block block, int slot, byte[] bytes, int at, int length) {
    byte[] logged = usesImage(block) ? null : Arrays.copyOfRange(bytes, at, at + length);
    if (listener.use(block.file()) == Use.TOAST) {
      toast.add(block.file(), logged);
      return null;
    }
    return new Change(Kind.INSERT, block.file(), null, false, place(block, slot, logged));
  }

  private void delete(WalRecord record, Block block) {
    int main = record.main(0, 8);
    int flags = record.bytes()[main + 7];
    if (listener.use(block.file()) == Use.TOAST) {
      return;
    } else if ((flags & 0x08) != 0) {
      speculative.remove(record.xid());
      return;
    }
    byte[] stored = stored(block, u16(record.bytes(), main + 4));
    report(record, changed(Kind.DELETE, record, block, 8, flags >> 1, stored, null));
  }

  private void update(WalRecord record, Block block, Block source) {
    int main = record.main(0, 14);
    int flags = record.bytes()[main + 7];
    byte[] stored = stored(source, u16(record.bytes(), main + 4));
    byte[] logged = usesImage(block) ? null : newTuple(record.bytes(), block, flags, stored);
    byte[] after = place(block, u16(record.bytes(), main + 12), logged);
    report(record, changed(Kind.UPDATE, record, block, 14, flags >> 2, stored, after));
  }

  /**
   * Makes the change for an update or delete.
   *
   * @param fields the length of the record's fixed fields
   * @param identity bit 1 if the whole old row follows them, bit 2 if only its replica identity
   *     does
   * @param stored the old tuple from the page, if that is known
   */
  private static Change changed(
      Kind kind,
      WalRecord record,
      Block block,
      int fields,
      int identity,
      byte @Nullable [] stored,
      byte @Nullable [] after) {
    boolean isWhole = (identity & 1) != 0;
    if (isWhole || (stored == null && (identity & 2) != 0)) {
      int at = record.main(fields, TUPLE_HEADER);
      byte[] logged = Arrays.copyOfRange(record.bytes(), at, at + record.mainLength() - fields);
      return new Change(kind, block.file(), logged, !isWhole, after);
    }
    return new Change(kind, block.file(), stored, false, after);
  }

  /**
   * Rebuilds the new tuple. Within one page, the prefix and suffix that it shares with the old one
   * are not logged.
   */
  private static byte @Nullable [] newTuple(
      byte[] bytes, Block block, int flags, byte @Nullable [] old) {
    boolean hasPrefix = (flags & 0x20) != 0;
    boolean hasSuffix = (flags & 0x40) != 0;
    int at = block.data() + (hasPrefix ? 2 : 0) + (hasSuffix ? 2 : 0);
    int length = block.data() + block.dataLength() - at;
    UndecodableException.unless(length >= TUPLE_HEADER);
    if (!hasPrefix && !hasSuffix) {
      return Arrays.copyOfRange(bytes, at, at + length);
    } else if (old == null) {
      return null;
    }
    int prefix = hasPrefix ? u16(bytes, block.data()) : 0;
    int suffix = hasSuffix ? u16(bytes, at - 2) : 0;
    int head = u8(bytes, at + 4) - HeapPage.UNLOGGED;
    int oldHead = old.length < TUPLE_HEADER ? -1 : u8(old, 4) - HeapPage.UNLOGGED;
    UndecodableException.unless(
        head >= 0 && head <= length && oldHead >= 0 && oldHead + prefix + suffix <= old.length);
    byte[] tuple = new byte[length + prefix + suffix];
    System.arraycopy(bytes, at, tuple, 0, head);
    System.arraycopy(old, oldHead, tuple, head, prefix);
    System.arraycopy(bytes, at + head, tuple, head + prefix, length - head);
    System.arraycopy(old, old.length - suffix, tuple, length + prefix, suffix);
    return tuple;
  }

  /** Returns a slot's new tuple. An image is taken after the change, so it has it already. */
  private byte @Nullable [] place(Block block, int slot, byte @Nullable [] logged) {
    if (usesImage(block)) {
      return page(block).get(slot);
    } else if (listener.needsPages(block.file())) {
      page(block).put(slot, logged);
    }
    return logged;
  }

  private byte @Nullable [] stored(Block block, int slot) {
    return listener.needsPages(block.file()) ? page(block).get(slot) : null;
  }

  private boolean usesImage(Block block) {
    return block.hasImage() && listener.needsPages(block.file());
  }

  private HeapPage page(Block block) {
    return pages.get(block.file(), block.number());
  }

  private void report(WalRecord record, @Nullable Change change) {
    if (change != null) {
      listener.changed(record, change);
    }
  }
}

package com.dbw.postgres.internal.wal.log;

import static java.lang.Integer.toUnsignedLong;

import com.dbw.Database;
import com.dbw.Transaction;
import com.dbw.postgres.internal.sql.Epoch;
import java.time.Instant;
import java.util.stream.IntStream;

/**
 * A commit record, or an abort record, which has the same layout.
 *
 * @param subtransactions those that were not rolled back before, in the order of their ids
 * @param dropped the tablespace, database and number of each file that it removed
 * @param altered the relations whose cached definitions it made stale
 * @param wroteCatalog whether it made anything stale that sessions cache of the catalog
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record CommitRecord(
    int xid,
    Instant at,
    int[] subtransactions,
    int[] dropped,
    int[] altered,
    boolean wroteCatalog) {
  private static final int[] NONE = {};
  private static final int ABORT = 0x20;
  private static final int COMMIT_PREPARED = 0x30;
  private static final int ABORT_PREPARED = 0x40;
  private static final int MESSAGE = 16;
  private static final int RELATION_MESSAGE = -2;

  /** Tells whether a record is a COMMIT or a COMMIT PREPARED. */
  public static boolean matches(WalRecord record) {
    int operation = record.info() & 0x70;
    return record.manager() == WalRecord.TRANSACTION
        && (operation == 0 || operation == COMMIT_PREPARED);
  }

  /** Tells whether a record is a ROLLBACK, also to a savepoint, or a ROLLBACK PREPARED. */
  public static boolean isAbort(WalRecord record) {
    int operation = record.info() & 0x70;
    return record.manager() == WalRecord.TRANSACTION
        && (operation == ABORT || operation == ABORT_PREPARED);
  }

  /**
   * Parses a commit or abort record. Its optional parts do not come in the order of their flag
   * bits.
   */
  public static CommitRecord of(WalRecord record) {
    int parts = (record.info() & 0x80) != 0 ? record.mainInt(8) : 0;
    int at = (parts & 1) != 0 ? 20 : 12;
    int[] subtransactions = NONE;
    int[] dropped = NONE;
    int[] altered = NONE;
    if ((parts & 2) != 0) {
      subtransactions = numbers(record, at, 4);
      at = skip(record, at, 4);
    }
    if ((parts & 4) != 0) {
      dropped = numbers(record, at, 12);
      at = skip(record, at, 12);
    }
    if ((parts & 0x100) != 0) { // dropped statistics
      at = skip(record, at, record.major() < 18 ? 12 : 16);
    }
    if ((parts & 8) != 0) {
      int first = at + 4;
      at = skip(record, at, MESSAGE);
      altered =
          IntStream.range(0, (at - first) / MESSAGE)
              .map(i -> first + MESSAGE * i)
              .filter(message -> (byte) record.mainInt(message) == RELATION_MESSAGE)
              .map(message -> record.mainInt(message + 8))
              .toArray();
    }
    int xid = (record.info() & 0x70) >= COMMIT_PREPARED ? record.mainInt(at) : record.xid();
    return new CommitRecord(
        xid,
        Epoch.instant(record.mainLong(0)),
        subtransactions,
        dropped,
        altered,
        (parts & 8) != 0);
  }

  /** Tells whether an id is its own, or that of a subtransaction that ended with it. */
  public boolean includes(int id) {
    // Not Arrays.binarySearch, since ids wrap around.
    int low = 0;
    int high = id == xid ? -1 : subtransactions.length - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = subtransactions[middle] - id;
      if (order == 0) {
        return true;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return id == xid;
  }

  /** Returns the transaction, given its id with the epoch. */
  public Transaction transaction(Database database, long id) {
    return new Transaction(database, Long.toString(id), at, null, null, null, null, null);
  }

  /** Returns the files of a database that it removed. */
  public long[] droppedIn(long database) {
    return IntStream.iterate(0, i -> i < dropped.length, i -> i + 3)
        .filter(i -> dropped[i + 1] == (int) database)
        .mapToLong(i -> WalRecord.file(toUnsignedLong(dropped[i]), toUnsignedLong(dropped[i + 2])))
        .toArray();
  }

  /** Returns a counted list, in numbers of four bytes. */
  public static int[] numbers(WalRecord record, int at, int itemSize) {
    return IntStream.range(1, (skip(record, at, itemSize) - at) / 4)
        .map(i -> record.mainInt(at + 4 * i))
        .toArray();
  }

  /** Returns the offset after a counted list. */
  private static int skip(WalRecord record, int at, int itemSize) {
    long length = (long) record.mainInt(at) * itemSize;
    record.main(at + 4, length);
    return at + 4 + (int) length;
  }
}

package com.dbw;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something that a reader must know in order to trust the operations around it. A program acts on
 * its kind and cause; the message is for people, and its words may change between releases.
 *
 * @param table the table concerned, if it is a single one
 * @param message whole sentences, without the database's name
 */
public record Notice(
    Database database,
    Instant at,
    Kind kind,
    Cause cause,
    @Nullable TableName table,
    String message)
    implements Event {

  /** How a notice bears on the operations. */
  public enum Kind {
    /** Changes are, or may be, missing at this point. */
    GAP,
    /** The set of watched tables has changed. */
    WATCH,
    /** The state of dbw itself, such as a lost connection. No change is missing. */
    STATUS
  }

  /** What has happened. Later releases may add causes. */
  public enum Cause {
    /** A table was without working triggers for a time. */
    TRIGGERS_OFF(Kind.GAP),
    /** A table was dropped and created again, and its first changes were not captured. */
    TABLE_RECREATED(Kind.GAP),
    /** A partition was detached or dropped, with its rows. */
    PARTITION_LOST(Kind.GAP),
    /** Stored operations were deleted before they were read. */
    HISTORY_DELETED(Kind.GAP),
    /** The history was removed, or replaced with an older one. */
    HISTORY_REPLACED(Kind.GAP),
    /** A stored record, or a part of the database's log, is missing or damaged. */
    UNREADABLE(Kind.GAP),
    /** The dictionary by which a log is read does not, or may not, describe a table as it was. */
    DICTIONARY_MISMATCH(Kind.GAP),
    /** A statement ran whose changes the source cannot see. */
    STATEMENT_NOT_CAPTURED(Kind.GAP),
    /** A source has failed or was stopped, and cannot catch up on what it missed. */
    SOURCE_INTERRUPTED(Kind.GAP),

    /** A table, partition or query is watched from here on. */
    TABLE_ADDED(Kind.WATCH),
    /** A table was dropped, or is no longer watched. */
    TABLE_REMOVED(Kind.WATCH),
    /** A table has another name, or a query other columns. */
    TABLE_ALTERED(Kind.WATCH),
    /** A table is not watched yet, since another session holds it. */
    TABLE_LOCKED(Kind.WATCH),

    /** A call to the database has failed, and dbw keeps trying. */
    RETRYING(Kind.STATUS),
    /** The failure that was reported last is over. */
    RESUMED(Kind.STATUS),
    /** dbw waits for a lock that another session holds. */
    WAITING_FOR_LOCK(Kind.STATUS),
    /** Some of what was asked for has no effect: a table is skipped, or a name matches nothing. */
    NOT_APPLIED(Kind.STATUS),
    /** A selection starts inside a transaction, or before a table was watched. */
    PARTIAL_SELECTION(Kind.STATUS),
    /** dbw has made or removed something of its own, such as triggers or a baseline. */
    HOUSEKEEPING(Kind.STATUS),

    /** The source has not said which. */
    OTHER(Kind.STATUS);

    private final Kind kind;

    Cause(Kind kind) {
      this.kind = kind;
    }
  }

  /** Makes a notice for which no {@link Cause} fits. */
  public Notice(
      Database database, Instant at, Kind kind, @Nullable TableName table, String message) {
    this(database, at, kind, Cause.OTHER, table, message);
  }

  /** Makes a notice of this moment, of the kind that goes with its cause. */
  public static Notice now(
      Database database, Cause cause, @Nullable TableName table, String message) {
    return new Notice(database, Instant.now(), cause.kind, cause, table, message);
  }

  /** Makes a notice of this moment for which no {@link Cause} fits. */
  public static Notice now(
      Database database, Kind kind, @Nullable TableName table, String message) {
    return new Notice(database, Instant.now(), kind, table, message);
  }

  /** Returns this notice as another kind: a gap outside a selection is only a remark, say. */
  public Notice as(Kind other) {
    return new Notice(database, at, other, cause, table, message);
  }

  @Override
  public String toString() {
    return database.name() + ": " + message;
  }
}

package com.dbw;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something that a reader must know in order to trust the operations around it. A program acts on
 * its kind and cause; the message is for people, and its words may change between releases.
 *
 * @param table the table concerned, if it is a single one
 * @param message whole sentences, without the database's name. That of a schema change is the table
 *     and what was done to it: {@code public.orders: added column vip boolean, default false}
 * @param change the table's definitions, for a schema change of a single table. If the table has a
 *     masked column, its defaults and expressions are masked, here and in the message
 */
public record Notice(
    Database database,
    Instant at,
    Kind kind,
    Cause cause,
    @Nullable TableName table,
    String message,
    @Nullable SchemaChange change)
    implements Event {

  /** How a notice bears on the operations. */
  public enum Kind {
    /** Changes are, or may be, missing at this point. */
    GAP,
    /** The set of watched tables has changed. */
    WATCH,
    /** The state of dbw itself, such as a lost connection. No change is missing. */
    STATUS,
    /** A table was created, altered, renamed or dropped. */
    SCHEMA
  }

  /** What has happened. Later releases may add causes. */
  public enum Cause {
    /** A table was without working triggers for a time. */
    TRIGGERS_OFF(Kind.GAP),
    /** A table was dropped and created again, and its first changes were not captured. */
    TABLE_RECREATED(Kind.GAP),
    /** A new table held too many rows to show them as inserts, or they could not be read. */
    ROWS_NOT_READ(Kind.GAP),
    /** A partition was detached or dropped, with its rows. */
    PARTITION_LOST(Kind.GAP),
    /** Stored operations were deleted before they were read. */
    HISTORY_DELETED(Kind.GAP),
    /** Recording stopped at the {@code historyLimit}, while no dbw was connected. */
    HISTORY_FULL(Kind.GAP),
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

    // A change of several sorts has the last of their causes.

    /** Defaults, lengths, constraints, indexes or partitions have changed, and no value has. */
    DEFINITION_CHANGED(Kind.SCHEMA),
    /** A table has another name or schema. */
    TABLE_RENAMED(Kind.SCHEMA),
    /** A table was created. */
    TABLE_CREATED(Kind.SCHEMA),
    /** Columns were added, dropped or renamed. */
    COLUMNS_CHANGED(Kind.SCHEMA),
    /** A column has another type, or its values were computed anew. They do not show as updates. */
    COLUMN_CONVERTED(Kind.SCHEMA),
    /** A table was dropped and created again. Its old rows do not show as deletes. */
    TABLE_REMADE(Kind.SCHEMA),
    /** A table was dropped. Its rows do not show as deletes. */
    TABLE_DROPPED(Kind.SCHEMA),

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

    /**
     * Tells whether this is a schema change after which a table's earlier rows no longer fit it.
     */
    public boolean outdatesRows() {
      return this == COLUMNS_CHANGED
          || this == COLUMN_CONVERTED
          || this == TABLE_REMADE
          || this == TABLE_DROPPED;
    }
  }

  /** Makes a notice without a {@link #change}. */
  public Notice(
      Database database,
      Instant at,
      Kind kind,
      Cause cause,
      @Nullable TableName table,
      String message) {
    this(database, at, kind, cause, table, message, null);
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
    return new Notice(database, at, other, cause, table, message, change);
  }

  @Override
  public String toString() {
    return database.name() + ": " + message;
  }
}

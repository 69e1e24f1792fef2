package com.dbw;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Something that a reader must know in order to trust the operations around it.
 *
 * @param table the table concerned, if it is a single one
 * @param message whole sentences, without the database's name
 */
public record Notice(
    Database database, Instant at, Kind kind, @Nullable TableName table, String message)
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

  /** Makes a notice of this moment. */
  public static Notice now(
      Database database, Kind kind, @Nullable TableName table, String message) {
    return new Notice(database, Instant.now(), kind, table, message);
  }

  @Override
  public String toString() {
    return database.name() + ": " + message;
  }
}

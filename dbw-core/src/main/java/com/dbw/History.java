package com.dbw;

import com.dbw.internal.spill.StateFiles;
import com.dbw.spi.AuditLog.Range;
import java.nio.file.Path;
import java.util.OptionalDouble;

/**
 * The operations that a database has stored, numbered from 1 and the same for every reader. {@link
 * Session#read} reads them, and {@link Session#undo} takes them back.
 */
public interface History {

  /** Returns the folder in which the {@code dbw} command keeps this user's local histories. */
  static Path defaultFolder() {
    return StateFiles.home(System.getenv()).resolve("history");
  }

  /** Returns the database that stores it. */
  Database database();

  /** Returns the numbers that are stored. If none is, {@code last} is the last number given. */
  Range stored();

  /**
   * Names this moment for {@link Selection.SinceMark}, and returns the number of the last operation
   * before it. An existing name moves. The session must have started.
   */
  long mark(String name);

  /**
   * Tells how much of its selection the reading under way has passed, from 0 to 1, if that is
   * known. Any thread may ask.
   */
  default OptionalDouble progress() {
    return OptionalDouble.empty();
  }

  /** Deletes the oldest stored operations, and returns how many there were. */
  long deleteOldest(long count);
}

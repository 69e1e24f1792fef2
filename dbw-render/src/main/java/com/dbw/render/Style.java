package com.dbw.render;

import java.time.Duration;
import java.time.ZoneId;

/**
 * How the text and line formats look.
 *
 * @param columnWidth the terminal cells after which a value is cut
 * @param rowWidth the terminal cells of the longest line; the layout needs 20, and takes them
 * @param pause the time between two operations from which a dotted separator is drawn
 * @param verboseDiff whether cut values follow in full
 * @param fold whether the middle of a long run of rows from one table is left out
 * @param severalDatabases whether headers name the database and its type
 * @param zone the zone in which headers give the time
 */
public record Style(
    int columnWidth,
    int rowWidth,
    Duration pause,
    boolean verboseDiff,
    boolean color,
    boolean fold,
    boolean severalDatabases,
    ZoneId zone) {

  /** Returns the default widths and pause, with every option off. */
  public static Style plain() {
    return new Style(
        17, 120, Duration.ofSeconds(5), false, false, false, false, ZoneId.systemDefault());
  }
}

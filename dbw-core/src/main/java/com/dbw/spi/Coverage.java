package com.dbw.spi;

import com.dbw.TableName;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * When tables' changes were being captured, by the database's clock.
 *
 * @param since for each table that is captured now, the time from which it has been without a break
 */
public record Coverage(Map<TableName, Instant> since, List<Pause> pauses) {
  /**
   * A time for which dbw itself had taken a table's triggers off.
   *
   * @param capturedSince since when the table had been captured before this pause
   * @param until {@link Instant#MAX} while it lasts
   * @param isBetweenRuns whether dbw had left, as it does after each run with a URL
   */
  public record Pause(
      TableName table, Instant capturedSince, Instant from, Instant until, boolean isBetweenRuns) {
    /** Makes a pause as a dialect knows it. */
    public Pause(TableName table, Instant capturedSince, Instant from, Instant until) {
      this(table, capturedSince, from, until, false);
    }

    public boolean isOver() {
      return until.isBefore(Instant.MAX);
    }
  }

  /** Clamps a time to the years 1970 to 9999, so that every database takes it as a parameter. */
  public static Instant storable(Instant time) {
    Instant end = Instant.parse("9999-01-01T00:00:00Z");
    return time.isAfter(end) ? end : time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time;
  }

  /** Tells whether a table was captured all the way from one time to another. */
  public boolean covers(TableName table, Instant from, Instant to) {
    return since.getOrDefault(table, Instant.MAX).isBefore(from)
        || pauses.stream()
            .anyMatch(
                pause ->
                    pause.table.equals(table)
                        && pause.capturedSince.isBefore(from)
                        && pause.from.isAfter(to));
  }
}

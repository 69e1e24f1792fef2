package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.WalReader;
import com.dbw.postgres.internal.wal.log.WalSegments;

/**
 * A place where the log cannot be read.
 *
 * @param reason what is wrong with the segment, such as "is missing"
 * @param resumption the position at which reading goes on, or -1 if nothing after it can be read
 */
record WalGap(long position, String segment, String reason, long resumption) {
  static WalGap of(WalSegments segments, WalReader.Stop stop, long resumption) {
    long lsn = stop.position();
    String place =
        " at %s (byte %d)".formatted(WalSegments.position(lsn), lsn - segments.start(lsn));
    String reason =
        switch (stop.cause()) {
          case MISSING -> "is missing";
          case TRUNCATED -> "is truncated";
          case RECYCLED, OVERWRITTEN -> "was recycled, and holds other WAL than its name says";
          case UNWRITTEN, END -> "is blank";
          case DAMAGED -> "is damaged";
          case UNFINISHED -> "ends inside a record, as if copied during a write or damaged,";
        };
    return new WalGap(lsn, segments.name(lsn), reason + place, resumption);
  }

  String message() {
    return "Segment %s %s. %s Look for a whole copy of it in an archive or on a standby."
        .formatted(
            segment,
            reason,
            resumption < 0
                ? "Nothing after that can be read."
                : "Reading goes on at " + WalSegments.position(resumption) + ".");
  }
}

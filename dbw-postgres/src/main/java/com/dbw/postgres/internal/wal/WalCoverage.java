package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.internal.text.Words;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.log.WalSegments;
import com.dbw.spi.LogRange;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Which parts of the selected range the WAL holds, and the notices for those that it lacks. */
final class WalCoverage {
  static final String ARCHIVE_HINT =
      "If the server has an archive, name it and a copy of pg_wal with --files.";

  private final WalSegments segments;
  private final WalScanner scanner;
  private final Database database;
  private final CatalogSnapshot snapshot;
  private final LogRange range;
  private final long firstCommit;
  private boolean hasBadRecord;
  private boolean hasGap;
  private boolean isIncomplete;
  private long leftOut;

  WalCoverage(
      WalSegments segments, WalScanner scanner, WalDictionary dictionary, SelectedCommits commits) {
    this.segments = segments;
    this.scanner = scanner;
    this.database = dictionary.database();
    this.snapshot = dictionary.snapshot();
    this.range = commits.range();
    this.firstCommit = commits.firstCommit();
  }

  List<WalSpan> spans() {
    return scanner.spans();
  }

  String extent() {
    Instant from = earliest(scanner.spans().stream());
    boolean hasTimes = !from.equals(Instant.MAX);
    return "The WAL reaches from %s to %s."
        .formatted(
            hasTimes ? Words.time(from) : WalSegments.position(first().start()),
            hasTimes
                ? Words.time(latest(scanner.spans().stream()))
                : WalSegments.position(scanner.end()));
  }

  boolean isDamaged() {
    return isIncomplete || !hasReadAll() || scanner.gaps().stream().anyMatch(this::mayHideRange);
  }

  boolean hasGapWithin() {
    return hasGap || isDamaged() || wasMinimal();
  }

  /** Notes a gap that is found in the second pass, and returns its notice. */
  Notice gap(Cause cause, String message) {
    hasGap = true;
    return notice(cause, message);
  }

  /** Notes that what is shown of the range cannot be relied on, although the WAL is undamaged. */
  void markIncomplete() {
    isIncomplete = true;
  }

  long unattributed() {
    return leftOut;
  }

  /** Notes a record whose checksum is right, but whose rows make no sense. */
  void markBadRecord() {
    hasBadRecord = true;
  }

  /** Tells whether every change of the range has been understood so far. */
  boolean hasReadAll() {
    return !hasBadRecord && leftOut == 0;
  }

  /** Counts a change to a file of no known table. */
  void leftOut() {
    leftOut++;
  }

  Notice notice(Cause cause, String message) {
    return Notice.now(database, cause, null, message);
  }

  /**
   * Returns the first pass's notices by their position in the WAL. The keys 0 to 2 put those about
   * the WAL as a whole first.
   */
  NavigableMap<Long, Notice> notices() {
    NavigableMap<Long, Notice> notices = new TreeMap<>();
    if (wasMinimal()) {
      notices.put(
          0L,
          notice(
              Cause.STATEMENT_NOT_CAPTURED,
              "With wal_level=minimal, rows that a transaction writes to a table that it has created or truncated are not logged. The default, replica, logs them."));
    }
    if (snapshot.position() > (segments.end() == Long.MAX_VALUE ? scanner.end() : segments.end())) {
      notices.put(1L, notice(Cause.DICTIONARY_MISMATCH, newerDictionary()).as(Notice.Kind.STATUS));
    }
    if (startsBeforeLog()) {
      notices.put(2L, notice(Cause.UNREADABLE, tooEarly()));
    } else if (range.isOneTransaction()
        && scanner.spans().stream().noneMatch(each -> each.hasCommitted((int) range.fromId()))) {
      notices.put(
          2L,
          notice(
              Cause.NOT_APPLIED,
              "This WAL holds no commit of transaction %d. It was rolled back, is still open, or came later."
                  .formatted(range.fromId())));
    }
    for (WalGap gap : scanner.gaps()) {
      notices.put(
          gap.position(),
          notice(Cause.UNREADABLE, gap.message())
              .as(mayHideRange(gap) ? Notice.Kind.GAP : Notice.Kind.STATUS));
    }
    return notices;
  }

  private boolean wasMinimal() {
    return snapshot.walLevel().equals("minimal")
        || scanner.spans().stream().anyMatch(each -> each.minimalUntil() > firstCommit);
  }

  private String newerDictionary() {
    return "The dictionary is newer than this WAL, which ends at %s: the server had written up to %s. Later changes are not shown, and tables have their later names."
        .formatted(WalSegments.position(scanner.end()), WalSegments.position(snapshot.position()));
  }

  private String tooEarly() {
    if (range.isOneTransaction()) {
      return "Transaction %d is older than this WAL. %s".formatted(range.fromId(), ARCHIVE_HINT);
    }
    Instant start = first().earliest();
    return "The range starts before the WAL does%s. Start later, or choose one transaction with --tx. %s"
        .formatted(start.equals(Instant.MAX) ? "" : " (" + Words.time(start) + ")", ARCHIVE_HINT);
  }

  /** A range without a start means whatever WAL is left, and so never starts before it. */
  private boolean startsBeforeLog() {
    boolean isFirstEver = first().start() == segments.size();
    boolean hasTime = !range.from().equals(Instant.MIN);
    boolean hasId = range.fromId() > 0;
    return !isFirstEver
        && (hasTime || hasId)
        && range.from().isBefore(first().earliest())
        && (!hasId || first().startsAfter((int) range.fromId()));
  }

  /**
   * Tells whether a gap may have held changes of the range. It cannot if the range ends before the
   * gap or starts after it, by time or by id, or is one transaction that is whole in one span.
   */
  private boolean mayHideRange(WalGap gap) {
    List<WalSpan> later =
        scanner.spans().stream().filter(each -> each.start() > gap.position()).toList();
    int id = (int) range.fromId();
    return !range
            .to()
            .isBefore(
                latest(scanner.spans().stream().filter(each -> each.start() <= gap.position())))
        && !range.from().isAfter(earliest(later.stream()))
        && !(range.fromId() > 0 && later.stream().anyMatch(each -> each.holdsStartOf(id)))
        && !(range.isOneTransaction()
            && scanner.spans().stream()
                .anyMatch(each -> each.hasCommitted(id) && each.holdsStartOf(id)));
  }

  private WalSpan first() {
    return scanner.spans().get(0);
  }

  private static Instant earliest(Stream<WalSpan> spans) {
    return spans.map(WalSpan::earliest).min(Comparator.naturalOrder()).orElse(Instant.MAX);
  }

  private static Instant latest(Stream<WalSpan> spans) {
    return spans.map(WalSpan::latest).max(Comparator.naturalOrder()).orElse(Instant.MIN);
  }
}

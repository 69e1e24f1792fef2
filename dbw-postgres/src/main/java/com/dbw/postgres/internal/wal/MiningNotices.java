package com.dbw.postgres.internal.wal;

import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.log.WalSegments;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts what mining cannot read, and why, among its events. */
final class MiningNotices {
  private static final String OTHER_DICTIONARY =
      "A dictionary of that time, or more segments, may help.";
  private static final int MAX_NAMED = 5;

  private final WalCoverage coverage;
  private final RelationFiles relations;
  private final EventBatcher events;
  private final NavigableMap<Long, Notice> notices;
  private final Set<String> reported = new HashSet<>();
  private final Set<String> outdated = new HashSet<>();
  private long lastIncompleteSpan = -1;
  private boolean hasUnknownFile;

  MiningNotices(WalCoverage coverage, RelationFiles relations, EventBatcher events) {
    this.coverage = coverage;
    this.relations = relations;
    this.events = events;
    this.notices = coverage.notices();
  }

  /** Reports a table that the dictionary does not describe as it was, or may not. */
  void reportDoubtful(TupleDescriptor descriptor, boolean fits) {
    if (descriptor.mayBeOutdated() && outdated.add(descriptor.table().id())) {
      coverage.markIncomplete();
      reportGap(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary is older than this WAL, so the columns of %s may have had other names or types than are shown. Save a new dictionary, or add the segments since this one was saved."
              .formatted(descriptor.table().name()));
    }
    if (!fits) {
      reportGap(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary does not fit %s, which may have been altered where this WAL does not show it, so values are unknown or left out. %s"
              .formatted(descriptor.table().name(), OTHER_DICTIONARY));
    }
  }

  void reportLateStart(Transaction transaction, WalSpan span) {
    if (lastIncompleteSpan != span.start()) {
      lastIncompleteSpan = span.start();
      reportGap(
          Cause.UNREADABLE,
          "Transaction %s, and others of its time, may have begun before the WAL that is left (%s), so their first changes may be missing. %s"
              .formatted(
                  transaction.id(), WalSegments.position(span.start()), WalCoverage.ARCHIVE_HINT));
    }
  }

  /** Adds the first pass's notices that belong before or at a position. */
  void addNoticesUpTo(long position) {
    Map<Long, Notice> due = notices.headMap(position, true);
    due.values().forEach(events::add);
    due.clear();
  }

  /** Counts a change to a file that belongs to no known table, and reports the first. */
  void reportUnknownFile(long file) {
    coverage.leftOut();
    if (!hasUnknownFile) {
      hasUnknownFile = true;
      reportGap(
          Cause.DICTIONARY_MISMATCH,
          "Changes to file %d, and maybe others, are left out: the dictionary has no such table, which was made, rewritten or dropped where this WAL does not show it. %s"
              .formatted(file & 0xFFFFFFFFL, OTHER_DICTIONARY));
    }
  }

  /** Reports a new file for which no change to pg_class can be read. TRUNCATE makes such files. */
  void reportUnexplainedFile(long transaction, long file, long lsn) {
    TupleDescriptor descriptor = relations.descriptor(file, lsn);
    reportGap(
        Cause.DICTIONARY_MISMATCH,
        "%s, but the WAL does not show the change to the catalog. %s"
            .formatted(
                descriptor == null
                    ? "Tables may have been truncated"
                    : "Transaction %d may have truncated %s"
                        .formatted(transaction, descriptor.truncated().name()),
                descriptor == null ? OTHER_DICTIONARY : WalCoverage.ARCHIVE_HINT));
  }

  /** Names the unlogged tables. That is not a gap, since a script for the others is still right. */
  void reportUnlogged(List<TableName> tables) {
    if (!tables.isEmpty()) {
      events.add(
          coverage.notice(
              Cause.NOT_APPLIED,
              "The WAL holds no changes made to a table while it is unlogged: %s%s."
                  .formatted(
                      tables.stream()
                          .limit(MAX_NAMED)
                          .map(TableName::toString)
                          .collect(Collectors.joining(", ")),
                      tables.size() > MAX_NAMED
                          ? " and " + (tables.size() - MAX_NAMED) + " more"
                          : "")));
    }
  }

  /** Adds a gap, unless the same has been reported before. */
  void reportGap(Cause cause, String message) {
    if (reported.add(message)) {
      events.add(coverage.gap(cause, message));
    }
  }
}

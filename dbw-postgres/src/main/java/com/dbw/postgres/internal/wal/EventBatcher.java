package com.dbw.postgres.internal.wal;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.postgres.internal.wal.catalog.RelationFiles;
import com.dbw.postgres.internal.wal.catalog.SchemaChangeFinder;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.heap.ToastChunks;
import com.dbw.postgres.internal.wal.log.WalSegments;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns committed changes into operations, and collects them with notices into batches. */
final class EventBatcher {
  private static final String OTHER_DICTIONARY =
      "A dictionary of that time, or more segments, may help.";
  private static final int MAX_NAMED = 5;
  private static final int BATCH = 256;
  private static final int BATCH_CHARACTERS = 1 << 20;

  private final WalCoverage coverage;
  private final RelationFiles relations;
  private final SchemaChangeFinder schemaChanges;
  private final ToastChunks toast;
  private final NavigableMap<Long, Notice> notices;

  private final Set<String> reported = new HashSet<>();
  private final Set<String> outdated = new HashSet<>();
  private List<Event> events = new ArrayList<>();
  private long characters;
  private long count;
  private long lastIncompleteSpan = -1;
  private boolean hasUnknownFile;

  EventBatcher(
      WalCoverage coverage,
      RelationFiles relations,
      SchemaChangeFinder schemaChanges,
      ToastChunks toast) {
    this.schemaChanges = schemaChanges;
    this.coverage = coverage;
    this.relations = relations;
    this.toast = toast;
    this.notices = coverage.notices();
  }

  boolean isFull() {
    return events.size() >= BATCH || characters >= BATCH_CHARACTERS;
  }

  /** Returns the batch, and starts another. */
  List<Event> take() {
    List<Event> taken = events;
    events = new ArrayList<>(BATCH);
    characters = 0;
    return taken;
  }

  /**
   * Adds a committed change.
   *
   * @param isWhole whether its transaction is known to have begun inside the span
   */
  void add(Transaction transaction, long lsn, Change change, boolean isWhole, WalSpan span) {
    TupleDescriptor descriptor = relations.descriptor(change.file(), lsn);
    if (descriptor == null) {
      if (!relations.isKnown(change.file(), lsn)) {
        reportUnknownFile(change.file());
      }
      return;
    }
    if (!isWhole) {
      reportLateStart(transaction, span);
    }
    addSchemaChanges(transaction, lsn, isWhole, span);
    if (change.kind() == Kind.TRUNCATE) {
      add(transaction, Kind.TRUNCATE, descriptor.truncated(), null, null);
      return;
    }
    DecodedChange rows =
        new DecodedChange(
            descriptor,
            change,
            isWhole && coverage.hasReadAll(),
            (table, id, size) -> toast.find(relations.file(table, lsn), id, size));
    if (descriptor.mayBeOutdated() && outdated.add(descriptor.table().id())) {
      coverage.markIncomplete();
      reportGap(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary is older than this WAL, so the columns of %s may have had other names or types than are shown. Save a new dictionary, or add the segments since this one was saved."
              .formatted(descriptor.table().name()));
    }
    if (!rows.fits()) {
      reportGap(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary does not fit %s, which may have been altered where this WAL does not show it, so values are unknown or left out. %s"
              .formatted(descriptor.table().name(), OTHER_DICTIONARY));
    }
    add(transaction, change.kind(), descriptor.table(), rows.before(), rows.after());
    characters += rows.characters();
  }

  /** Adds the schema changes that a committed transaction has made up to a position. */
  void addSchemaChanges(Transaction transaction, long lsn, boolean isWhole, WalSpan span) {
    List<Notice> changes = schemaChanges.takeUpTo(lsn);
    if (!changes.isEmpty()) {
      if (!isWhole) {
        reportLateStart(transaction, span);
      }
      events.addAll(changes);
    }
  }

  private void reportLateStart(Transaction transaction, WalSpan span) {
    if (lastIncompleteSpan != span.start()) {
      lastIncompleteSpan = span.start();
      reportGap(
          Cause.UNREADABLE,
          "Transaction %s, and others of its time, may have begun before the WAL that is left (%s), so their first changes may be missing. %s"
              .formatted(
                  transaction.id(), WalSegments.position(span.start()), WalCoverage.ARCHIVE_HINT));
    }
  }

  private void add(
      Transaction transaction, Kind kind, Table table, @Nullable Row before, @Nullable Row after) {
    events.add(
        new Operation(++count, transaction, transaction.at(), kind, table, before, after, null));
  }

  /** Adds the first pass's notices that belong before or at a position. */
  void addNoticesUpTo(long position) {
    Map<Long, Notice> due = notices.headMap(position, true);
    events.addAll(due.values());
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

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

/** The operations and notices of the next batch. */
final class EventBatcher {
  private static final String OTHER_DICTIONARY =
      "A dictionary of that time, or more segments, may help.";
  private static final int MOST_NAMED = 5;
  private static final int BATCH = 256;
  private static final int BATCH_CHARACTERS = 1 << 20;

  private final WalCoverage reach;
  private final RelationFiles relations;
  private final ToastChunks toast;
  private final NavigableMap<Long, Notice> notices;

  private final Set<String> told = new HashSet<>();
  private final Set<String> outdated = new HashSet<>();
  private List<Event> events = new ArrayList<>();
  private long characters;
  private long count;
  private long doubted = -1;
  private boolean hasUnknownFile;

  EventBatcher(WalCoverage reach, RelationFiles relations, ToastChunks toast) {
    this.reach = reach;
    this.relations = relations;
    this.toast = toast;
    this.notices = reach.notices();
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

  /** Adds a committed change. Its transaction is whole if it began inside the stretch. */
  void add(
      Transaction transaction, long lsn, Change change, boolean isWhole, ContiguousWal stretch) {
    TupleDescriptor shape = relations.shape(change.file(), lsn);
    if (shape == null) {
      if (!relations.isKnown(change.file(), lsn)) {
        tellUnknown(change.file());
      }
      return;
    }
    if (!isWhole && doubted != stretch.start()) {
      doubted = stretch.start();
      tell(
          Cause.UNREADABLE,
          "Transaction %s, and others of its time, may have begun before the WAL that is left (%s), so their first changes may be missing. %s"
              .formatted(
                  transaction.id(), WalSegments.position(stretch.start()), WalCoverage.EARLIER));
    }
    if (change.kind() == Kind.TRUNCATE) {
      add(transaction, Kind.TRUNCATE, shape.truncated(), null, null);
      return;
    }
    DecodedChange rows =
        new DecodedChange(
            shape,
            change,
            isWhole && reach.hasReadAll(),
            (table, id, size) -> toast.find(relations.file(table, lsn), id, size));
    if (shape.mayBeOutdated() && outdated.add(shape.table().id())) {
      reach.markIncomplete();
      tell(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary is older than this WAL, so the columns of %s may have had other names or types than are shown. Save a new dictionary, or add the segments since this one was saved."
              .formatted(shape.table().name()));
    }
    if (!rows.fits()) {
      tell(
          Cause.DICTIONARY_MISMATCH,
          "The dictionary does not fit %s, which may have been altered where this WAL does not show it, so values are unknown or left out. %s"
              .formatted(shape.table().name(), OTHER_DICTIONARY));
    }
    add(transaction, change.kind(), shape.table(), rows.before(), rows.after());
    characters += rows.characters();
  }

  private void add(
      Transaction transaction, Kind kind, Table table, @Nullable Row before, @Nullable Row after) {
    events.add(
        new Operation(++count, transaction, transaction.at(), kind, table, before, after, null));
  }

  void tellUpTo(long position) {
    Map<Long, Notice> due = notices.headMap(position, true);
    events.addAll(due.values());
    due.clear();
  }

  void tellUnknown(long file) {
    reach.leftOut();
    if (!hasUnknownFile) {
      hasUnknownFile = true;
      tell(
          Cause.DICTIONARY_MISMATCH,
          "Changes to file %d, and maybe others, are left out: the dictionary has no such table, which was made, rewritten or dropped where this WAL does not show it. %s"
              .formatted(file & 0xFFFFFFFFL, OTHER_DICTIONARY));
    }
  }

  /** Tells of a file that the catalog, as far as it can be read, does not explain. */
  void tellNewFile(long transaction, long file, long lsn) {
    TupleDescriptor shape = relations.shape(file, lsn);
    tell(
        Cause.DICTIONARY_MISMATCH,
        "%s, but the WAL does not show the change to the catalog. %s"
            .formatted(
                shape == null
                    ? "Tables may have been truncated"
                    : "Transaction %d may have truncated %s"
                        .formatted(transaction, shape.truncated().name()),
                shape == null ? OTHER_DICTIONARY : WalCoverage.EARLIER));
  }

  /** It is no gap, since a script for the other tables is still right. */
  void tellUnlogged(List<TableName> tables) {
    if (!tables.isEmpty()) {
      events.add(
          reach.notice(
              Cause.NOT_APPLIED,
              "The WAL holds no changes made to a table while it is unlogged: %s%s."
                  .formatted(
                      tables.stream()
                          .limit(MOST_NAMED)
                          .map(TableName::toString)
                          .collect(Collectors.joining(", ")),
                      tables.size() > MOST_NAMED
                          ? " and " + (tables.size() - MOST_NAMED) + " more"
                          : "")));
    }
  }

  /** Adds a gap, unless the same has been reported before. */
  void tell(Cause cause, String message) {
    if (told.add(message)) {
      events.add(reach.gap(cause, message));
    }
  }
}

package com.dbw.postgres.wal;

import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.postgres.wal.catalog.Relations;
import com.dbw.postgres.wal.catalog.Shape;
import com.dbw.postgres.wal.heap.Heap;
import com.dbw.postgres.wal.heap.Heap.Change;
import com.dbw.postgres.wal.log.Commit;
import com.dbw.postgres.wal.log.Segments;
import com.dbw.postgres.wal.log.Unreadable;
import com.dbw.postgres.wal.log.WalReader;
import com.dbw.postgres.wal.log.WalRecord;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The second reading: follows the wanted tables' pages, and gives out each transaction at its
 * commit.
 */
final class WalSource implements AuditSource, Heap.Listener {
  private static final int BATCH_EVENTS = 256;
  private static final int BATCH_CHARACTERS = 1 << 20;
  private static final int BATCH_RECORDS = 100_000;
  private static final int TRUNCATE_FILE = 0x20;

  private final WalSurvey survey;
  private final Relations relations;
  private final WalReader reader;
  private final Map<Long, Heap.Use> uses;
  private final Meter meter;
  private final Heap heap;
  private final Backlog backlog = new Backlog();
  private final Iterator<Stretch> stretches;
  private final NavigableMap<Long, Notice> notices;
  private final Set<Long> unknownFiles = new HashSet<>();
  private final Set<String> told = new HashSet<>();
  private List<Event> events = new ArrayList<>();
  private long characters;
  private Stretch stretch;

  /** The transaction that is being given out, and how many of its changes must still wait. */
  private @Nullable Committed committed;

  private int heldBack;
  private @Nullable Commit coming;
  private boolean hasEnded;
  private long nextTruncation;
  private long lastFile = -1;
  private Heap.Use lastUse = Heap.Use.NONE;
  private long count;

  private record Committed(Transaction transaction, Backlog.Queue changes, boolean isWhole) {}

  WalSource(WalSurvey survey, WalReader reader, Map<Long, Heap.Use> uses, Meter meter) {
    this.survey = survey;
    this.relations = survey.relations();
    this.reader = reader;
    this.uses = uses;
    this.meter = meter;
    this.heap = new Heap(survey.snapshot().database(), this);
    this.notices = survey.notices();
    this.stretches = survey.stretches().iterator();
    this.stretch = stretches.next();
    reader.seek(stretch.start());
    tellUpTo(stretch.start());
    this.coming = survey.distantCommitAfter(0);
  }

  @Override
  public synchronized Batch poll(Duration wait) {
    for (int steps = 0;
        !hasEnded
            && steps < BATCH_RECORDS
            && events.size() < BATCH_EVENTS
            && characters < BATCH_CHARACTERS;
        steps++) {
      if (committed != null && committed.changes.size() > heldBack) {
        giveOut(committed);
      } else {
        committed = heldBack == 0 ? null : committed;
        read();
      }
    }
    Batch batch =
        new Batch(
            events,
            hasEnded ? State.ENDED : committed != null ? State.MID_TRANSACTION : State.MORE,
            reader.position());
    events = new ArrayList<>(BATCH_EVENTS);
    characters = 0;
    return batch;
  }

  synchronized void close() {
    hasEnded = true;
    heap.close();
    backlog.close();
  }

  @Override
  public Heap.Use use(long file) {
    if (file != lastFile) {
      lastFile = file;
      lastUse = uses.getOrDefault(file, Heap.Use.NONE);
    }
    return lastUse;
  }

  @Override
  public void changed(WalRecord record, Change change) {
    int transaction = survey.transactionOf(record.xid());
    if (transaction != 0) {
      Backlog.Queue changes = backlog.of(transaction);
      changes.add(record.lsn(), change);
      // What is known to commit next can go out as it is read. Its last changes wait, since the
      // TOAST chunks of a deleted row follow it.
      if (coming != null && coming.xid() == transaction && changes.size() > BATCH_EVENTS) {
        begin(coming, changes);
        heldBack = BATCH_EVENTS;
        coming = null;
      }
    }
  }

  @Override
  public void passedOver(WalRecord record, long file) {
    if (!uses.containsKey(file)
        && !Relations.isSystemFile(file)
        && survey.transactionOf(record.xid()) != 0) {
      tellUnknown(file);
    }
  }

  private void read() {
    if (reader.position() > survey.lastCommit()) {
      end();
    } else if (reader.position() >= stretch.end()) {
      stretch = stretches.next();
      heap.close();
      if (committed != null) {
        committed = new Committed(committed.transaction, committed.changes, false);
      }
      reader.seek(stretch.start());
      tellUpTo(stretch.start() - 1);
    } else {
      WalRecord record = reader.next();
      if (record == null) {
        throw new DbwException(
            "The WAL changed while it was read. %s"
                .formatted(Gap.of(survey.segments(), reader.stop(), -1).message()));
      }
      try {
        follow(record);
      } catch (Unreadable e) {
        heap.close();
        survey.damaged();
        tell(
            Gap.of(
                    survey.segments(),
                    new WalReader.Stop(record.lsn(), WalReader.Cause.DAMAGED),
                    reader.position())
                .message());
      }
      meter.reached(record.lsn());
    }
  }

  private void follow(WalRecord record) {
    if (Commit.isOne(record)) {
      Commit commit = Commit.of(record);
      Backlog.Queue changes = backlog.remove(commit.xid());
      if (changes != null) {
        begin(commit, changes);
        heldBack = 0;
      }
      if (survey.transactionOf(commit.xid()) != 0) {
        coming = survey.distantCommitAfter(record.lsn());
      }
    } else if (record.manager() == WalRecord.STORAGE && record.info() == TRUNCATE_FILE) {
      long file =
          WalRecord.file(
              Integer.toUnsignedLong(record.mainInt(4)),
              Integer.toUnsignedLong(record.mainInt(12)));
      if (record.mainInt(0) == 0
          && relations.isCreator(record.xid(), file)) { // vacuum does this too
        truncated(record, file);
      }
    } else {
      heap.read(record);
      if (record.lsn() >= nextTruncation) {
        Long file = relations.truncations().get(record.lsn());
        if (file != null) {
          truncated(record, file);
        }
        nextTruncation =
            Objects.requireNonNullElse(
                relations.truncations().higherKey(record.lsn()), Long.MAX_VALUE);
      }
    }
  }

  private void begin(Commit commit, Backlog.Queue changes) {
    committed =
        new Committed(survey.transaction(commit), changes, stretch.holdsStartOf(commit.xid()));
  }

  private void truncated(WalRecord record, long file) {
    if (use(file) == Heap.Use.ROWS) {
      changed(record, new Change(Kind.TRUNCATE, file, null, false, null));
    }
  }

  private void giveOut(Committed from) {
    Backlog.Entry change = from.changes.next();

    Shape shape = relations.shape(change.file(), change.lsn());
    if (shape == null) {
      if (!relations.isKnown(change.file(), change.lsn())) {
        tellUnknown(change.file());
      }
      return;
    }
    if (!from.isWhole && told.add("start " + stretch.start())) {
      tell(
          "Transaction %s, and others of its time, may have begun before %s, so their first changes may be missing. Add earlier segments, or start the range later."
              .formatted(from.transaction.id(), Segments.position(stretch.start())));
    }
    if (change.kind() == Kind.TRUNCATE) {
      add(from.transaction, Kind.TRUNCATE, shape.truncated(), null, null);
      return;
    }
    Rows rows =
        new Rows(
            shape,
            change,
            from.isWhole && survey.hasReadAll(),
            (table, id, size) -> heap.toast().find(relations.file(table, change.lsn()), id, size));
    if (!rows.fits()) {
      tell(
          "The dictionary does not fit %s, which was altered outside this WAL, so values are unknown. Use a dictionary of that time, or add the segments in between."
              .formatted(shape.table().name()));
    }
    add(from.transaction, change.kind(), shape.table(), rows.before(), rows.after());
    characters += rows.characters();
  }

  private void add(
      Transaction transaction, Kind kind, Table table, @Nullable Row before, @Nullable Row after) {
    events.add(
        new Operation(++count, transaction, transaction.at(), kind, table, before, after, null));
  }

  private void end() {
    tellUpTo(Long.MAX_VALUE);
    hasEnded = true;
  }

  private void tellUpTo(long position) {
    Map<Long, Notice> due = notices.headMap(position, true);
    events.addAll(due.values());
    due.clear();
  }

  private void tellUnknown(long file) {
    survey.leftOut();
    if (unknownFiles.add(file)) {
      tell(
          "Changes to file %d are left out: the dictionary has no such table, which was made, rewritten or dropped outside this WAL. Use a dictionary of that time, or add the segments in between."
              .formatted(file & 0xFFFFFFFFL));
    }
  }

  private void tell(String message) {
    if (told.add(message)) {
      events.add(survey.notice(Notice.Kind.GAP, message));
    }
  }
}

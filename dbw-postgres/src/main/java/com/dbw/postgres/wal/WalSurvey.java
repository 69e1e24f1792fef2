package com.dbw.postgres.wal;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.postgres.wal.catalog.Catalog;
import com.dbw.postgres.wal.catalog.History;
import com.dbw.postgres.wal.catalog.Relations;
import com.dbw.postgres.wal.catalog.Snapshot;
import com.dbw.postgres.wal.heap.Heap;
import com.dbw.postgres.wal.heap.Index;
import com.dbw.postgres.wal.log.Commit;
import com.dbw.postgres.wal.log.Segments;
import com.dbw.postgres.wal.log.WalReader;
import com.dbw.postgres.wal.log.WalRecord;
import com.dbw.spi.AuditSource;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.DoubleConsumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first reading: which transactions of a range committed, and how the catalog changed. */
final class WalSurvey implements LogMining.Survey {
  private static final long LONG_RUN = 1 << 20;

  private final Segments segments;
  private final Database database;
  private final Snapshot snapshot;
  private final LogRange range;
  private final Walk walk;
  private final Relations relations;
  private final Set<TableName> tables;
  private final Xids selected = new Xids();
  private final Index parents = new Index();
  private final List<WalSource> sources = new ArrayList<>();
  private final Map<Long, Commit> longRuns = new HashMap<>();
  private long lastCommit;
  private boolean hasBadRecord;
  private long leftOut;

  WalSurvey(Segments segments, WalDictionary dictionary, LogRange asked, DoubleConsumer progress) {
    this.segments = segments;
    this.database = dictionary.database();
    this.snapshot = dictionary.snapshot();
    if (segments.system() != snapshot.system() || segments.major() != snapshot.major()) {
      throw new UsageException(
          ("The dictionary is from another server (PostgreSQL %d, system %d) than the WAL (PostgreSQL %d, system %d)."
                  + " Take it from the server that wrote the WAL, or from a physical copy of that.")
              .formatted(snapshot.major(), snapshot.system(), segments.major(), segments.system()));
    }
    this.range = new LogRange(asked.from(), asked.to(), whole(asked.fromId()), whole(asked.toId()));
    this.walk = new Walk(segments, progress);
    History history = new History(snapshot);
    try (Heap heap = new Heap(snapshot.database(), history)) {
      walk.run(new Reading(history, heap));
    }
    if (walk.stretches().isEmpty()) {
      throw new DbwException(
          walk.gaps().isEmpty()
              ? "The WAL holds no whole record. Add more segments."
              : walk.gaps().get(0).message());
    }
    NavigableMap<Long, Catalog> catalogs = new TreeMap<>();
    for (Stretch stretch : walk.stretches()) {
      // A frozen row keeps its writer, which a wraparound may make look like one of the future.
      IntPredicate isUnseen =
          xid -> Xids.precedes(xid, (int) snapshot.nextXid()) && stretch.mayPrecede(xid);
      catalogs.put(stretch.start(), history.catalog(stretch.start(), stretch.end(), isUnseen));
    }
    this.relations = history.relations(catalogs);
    this.tables = relations.names();
  }

  @Override
  public Set<TableName> tables() {
    return tables;
  }

  @Override
  public String extent() {
    Instant from = earliest(walk.stretches().stream());
    String positions =
        "Read the WAL from %s to %s"
            .formatted(Segments.position(first().start()), Segments.position(walk.end()));
    return from.equals(Instant.MAX)
        ? positions + "."
        : "%s, written from %s to %s."
            .formatted(positions, from, latest(walk.stretches().stream()));
  }

  @Override
  public boolean isDamaged() {
    return hasBadRecord || walk.gaps().stream().anyMatch(this::mayHideRange);
  }

  @Override
  public long unattributed() {
    return leftOut;
  }

  @Override
  public AuditSource source(Predicate<TableName> wanted, DoubleConsumer progress) {
    WalSource source =
        new WalSource(
            this,
            new WalReader(segments, false),
            relations.uses(wanted),
            new Meter(first().start(), lastCommit, progress));
    sources.add(source);
    return source;
  }

  void close() {
    sources.forEach(WalSource::close);
    parents.close();
  }

  /** Notes a record whose checksum is right, but whose rows make no sense. */
  void damaged() {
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

  Segments segments() {
    return segments;
  }

  Snapshot snapshot() {
    return snapshot;
  }

  Relations relations() {
    return relations;
  }

  List<Stretch> stretches() {
    return walk.stretches();
  }

  /** Returns the position of the last commit in the range. */
  long lastCommit() {
    return lastCommit;
  }

  /** Returns the range's next commit after one at a position, or after 0, if it is far away. */
  @Nullable Commit distantCommitAfter(long lsn) {
    return longRuns.get(lsn);
  }

  /** Returns the transaction of the range to which a record's id belongs, or 0. */
  int transactionOf(int xid) {
    if (!selected.contains(xid)) {
      return 0;
    }
    int parent = (int) parents.get(0, xid);
    return parent != 0 ? parent : xid;
  }

  Transaction transaction(Commit commit) {
    return new Transaction(
        database,
        Long.toString(Xids.widen(commit.xid(), snapshot.nextXid())),
        commit.at(),
        null,
        null,
        null,
        null,
        null);
  }

  Notice notice(Notice.Kind kind, String message) {
    return Notice.now(database, kind, null, message);
  }

  /** Returns what must be said, by the position to which it belongs. */
  NavigableMap<Long, Notice> notices() {
    NavigableMap<Long, Notice> notices = new TreeMap<>();
    if (snapshot.walLevel().equals("minimal")) {
      notices.put(
          0L,
          notice(
              Notice.Kind.GAP,
              "With wal_level=minimal, rows that a transaction writes to a table that it has created or truncated are not logged. Set it to replica."));
    }
    if (snapshot.position() < first().start()
        || snapshot.position() > (segments.end() == Long.MAX_VALUE ? walk.end() : segments.end())) {
      notices.put(
          1L,
          notice(
              Notice.Kind.STATUS,
              "The dictionary is from %s, which this WAL does not include. What was renamed in between has the dictionary's name."
                  .formatted(Segments.position(snapshot.position()))));
    }
    if (startsBeforeLog()) {
      notices.put(
          2L,
          notice(
              Notice.Kind.GAP,
              "The range starts before the WAL does. %s Start later, or add earlier segments with --files."
                  .formatted(extent())));
    }
    for (Gap gap : walk.gaps()) {
      notices.put(
          gap.position(),
          notice(mayHideRange(gap) ? Notice.Kind.GAP : Notice.Kind.STATUS, gap.message()));
    }
    return notices;
  }

  private boolean startsBeforeLog() {
    boolean isFirstEver = first().start() == segments.size();
    boolean hasTime = !range.from().equals(Instant.MIN);
    boolean hasId = range.fromId() > 0;
    return !isFirstEver
        && (hasTime || hasId)
        && range.from().isBefore(first().earliest())
        && (!hasId || first().follows((int) range.fromId()));
  }

  private boolean mayHideRange(Gap gap) {
    List<Stretch> later =
        walk.stretches().stream().filter(each -> each.start() > gap.position()).toList();
    int id = (int) range.fromId();
    return !range
            .to()
            .isBefore(
                latest(walk.stretches().stream().filter(each -> each.start() <= gap.position())))
        && !range.from().isAfter(earliest(later.stream()))
        && !(range.fromId() > 0 && later.stream().anyMatch(each -> each.holdsStartOf(id)))
        && !(range.fromId() == range.toId()
            && walk.stretches().stream()
                .anyMatch(each -> each.hasCommitted(id) && each.holdsStartOf(id)));
  }

  /** A user may have the id without its epoch, as a row's xmin shows it. */
  private long whole(long id) {
    return id > 0 && id >> 32 == 0 && snapshot.nextXid() >> 32 > 0
        ? Xids.widen((int) id, snapshot.nextXid())
        : id;
  }

  private Stretch first() {
    return walk.stretches().get(0);
  }

  private static Instant earliest(Stream<Stretch> stretches) {
    return stretches.map(Stretch::earliest).min(Comparator.naturalOrder()).orElse(Instant.MAX);
  }

  private static Instant latest(Stream<Stretch> stretches) {
    return stretches.map(Stretch::latest).max(Comparator.naturalOrder()).orElse(Instant.MIN);
  }

  private final class Reading implements Walk.Visitor {
    private final History history;
    private final Heap heap;

    Reading(History history, Heap heap) {
      this.history = history;
      this.heap = heap;
    }

    @Override
    public void commit(long lsn, Commit commit) {
      history.committed(commit);
      if (commit.xid() != 0
          && range.contains(Xids.widen(commit.xid(), snapshot.nextXid()), commit.at())) {
        selected.add(commit);
        for (int subtransaction : commit.subtransactions()) {
          parents.put(0, subtransaction, commit.xid());
        }
        if (lsn - lastCommit > LONG_RUN) {
          longRuns.put(lastCommit, new Commit(commit.xid(), commit.at(), new int[0], new int[0]));
        }
        lastCommit = lsn;
      }
    }

    @Override
    public void other(WalRecord record) {
      if (record.manager() == WalRecord.RELATION_MAP
          && record.mainInt(0) == (int) snapshot.database()) {
        history.remapped(record.lsn());
      }
      heap.read(record);
    }

    @Override
    public void gap() {
      heap.close();
    }
  }
}

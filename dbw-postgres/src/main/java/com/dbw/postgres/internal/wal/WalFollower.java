package com.dbw.postgres.internal.wal;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.catalog.LiveCatalog;
import com.dbw.postgres.internal.wal.catalog.TupleDescriptor;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.ServerToast;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.ServerTail;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalReader;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.log.WalSegments;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.Link;
import com.dbw.spi.LogStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken reading of a server's WAL. It starts where a checkpoint began, since old rows come
 * from the page images that follow that, and shows what commits from the present on.
 */
final class WalFollower implements TransactionDecoder.Scope, AutoCloseable {
  private static final int BATCH_RECORDS = 20_000;
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(5);
  private static final int MOST_LOOKS = 40;
  private static final String WRITERS =
      """
      select backend_xid::text::bigint from pg_stat_activity
      where datname = current_database() and backend_xid is not null and backend_type is distinct from 'autovacuum worker'
      union all select transaction::text::bigint from pg_prepared_xacts where database = current_database()
      """;

  private final Database database;
  private final ServerState.Lineage lineage;
  private final LogStream.Listener listener;
  private final EventBatcher events;
  private final ServerTail tail;
  private final WalReader reader;
  private final WalSpan span;
  private final LiveCatalog catalog;
  private final ServerToast toast;
  private final TransactionDecoder decoder;
  private final IdentityHashMap<Table, Boolean> wanted = new IdentityHashMap<>();

  /** The transactions that were open at the start, and may have written before the first record. */
  private final Set<Integer> older;

  /** Commits from this position on are shown. */
  private final long present;

  /** A commit that has been read, and waits for the catalog. */
  private @Nullable Pending pending;

  private @Nullable String whyLost;
  private long lastId;

  private record Pending(CommitRecord commit, boolean hasStart) {}

  WalFollower(
      Link link, ServerState server, long from, LogStream.Listener listener, EventBatcher events) {
    Sql sql = new Sql(link);
    this.database = link.database();
    this.lineage = server.lineage();
    this.listener = listener;
    this.events = events;
    this.older =
        olderWriters(sql, xid -> from != server.redo() || XidSet.precedes(xid, server.nextXid()));
    CatalogSnapshot snapshot = CatalogSnapshot.read(link);
    this.present =
        sql.one("select (pg_current_wal_insert_lsn() - '0/0')::bigint", row -> row.getLong(1));
    this.lastId = snapshot.nextXid();
    this.tail = new ServerTail(link, lineage.timeline(), server.segmentSize(), from);
    this.reader = new WalReader(tail, true);
    this.span = new WalSpan(from);
    this.catalog = new LiveCatalog(link, snapshot);
    this.toast = new ServerToast(link);
    this.decoder = new TransactionDecoder(snapshot.database(), this, events);
    reader.seek(from);
    listener.tablesChanged(catalog.tables());
  }

  /** Returns the open transactions that pass a test, after a moment in which short ones end. */
  private static Set<Integer> olderWriters(Sql sql, Predicate<Integer> mayBeOlder) {
    Supplier<List<Integer>> writers = () -> sql.list(WRITERS, row -> (int) row.getLong(1));
    Set<Integer> older =
        writers.get().stream().filter(mayBeOlder).collect(Collectors.toCollection(HashSet::new));
    for (int look = 0; look < MOST_LOOKS && !older.isEmpty(); look++) {
      RetryPolicy.pause(BETWEEN_LOOKS);
      older.retainAll(writers.get());
    }
    return older;
  }

  ServerState.Lineage lineage() {
    return lineage;
  }

  long position() {
    return reader.position();
  }

  /** Tells whether it has yet to reach the position from which commits are shown. */
  boolean isCatchingUp() {
    return reader.position() < present;
  }

  /** Says why it cannot go on after the current transaction, if that is so. */
  @Nullable String whyLost() {
    return whyLost;
  }

  /** Adds events, up to an end. If a call to the server fails, it can be called again. */
  State read(Duration wait, long end) {
    boolean mayWait = !decoder.isMidTransaction();
    for (int steps = 0; steps < BATCH_RECORDS && !events.isFull(); steps++) {
      if (decoder.isMidTransaction()) {
        decoder.step();
      } else if (whyLost != null) {
        break;
      } else if (pending != null) {
        if (!show(pending)) {
          RetryPolicy.pause(Duration.ofMillis(1));
          return State.WAITING;
        }
        pending = null;
      } else if (reader.position() >= end) {
        return State.ENDED;
      } else if (!readRecord()) {
        if (tail.end() >= end) {
          return State.ENDED;
        } else if (!mayWait || !events.isEmpty()) {
          return State.WAITING;
        }
        mayWait = false;
        tail.await(wait, reader);
      }
    }
    return decoder.isMidTransaction() ? State.MID_TRANSACTION : State.MORE;
  }

  @Override
  public void close() {
    decoder.close();
    catalog.close();
  }

  /** Returns false at the end of what the server has flushed. */
  private boolean readRecord() {
    WalRecord record = reader.next();
    if (record == null) {
      WalReader.Stop stop = reader.stop();
      if (stop.cause() != WalReader.Cause.END) {
        whyLost =
            switch (stop.cause()) {
              case MISSING, OVERWRITTEN ->
                  "The server has recycled WAL that dbw had not read, since its output was held up or it was not connected.";
              default -> unreadable(stop.position());
            };
      }
      return whyLost != null;
    }
    try {
      apply(record);
    } catch (UndecodableException e) {
      whyLost = unreadable(record.lsn());
    }
    return true;
  }

  private String unreadable(long lsn) {
    return "Segment %s cannot be read at %s.".formatted(tail.name(lsn), WalSegments.position(lsn));
  }

  private void apply(WalRecord record) {
    if (CommitRecord.matches(record)) {
      commit(record.lsn(), CommitRecord.of(record));
    } else if (record.lsn() >= present && record.isDatabaseOperation(lineage.database())) {
      whyLost = "The database was dropped, or moved to another tablespace.";
    } else {
      span.read(record);
      catalog.read(record);
      decoder.read(record);
      if (record.isCheckpoint()) {
        decoder.trim(record.redo());
      }
    }
  }

  private void commit(long lsn, CommitRecord commit) {
    lastId = XidSet.withEpoch(commit.xid(), lastId);
    boolean lacksStart =
        !older.isEmpty() && older.remove(commit.xid()) && !span.holdsStartOf(commit.xid());
    if (!catalog.commit(lsn, commit) && lsn >= present) {
      whyLost = "The WAL does not show what transaction %d did to the catalog.".formatted(lastId);
    } else if (lacksStart && commit.wroteCatalog()) {
      whyLost =
          "Transaction %d changed the catalog, and began before the WAL that dbw reads."
              .formatted(lastId);
    } else if (lsn < present) {
      decoder.skip(commit);
    } else {
      if (lacksStart) {
        events.add(
            Notice.now(
                database,
                Notice.Cause.UNREADABLE,
                null,
                "Transaction %d was open when dbw started, and may be older than the last checkpoint, so its first changes may be missing."
                    .formatted(lastId)));
      }
      pending = new Pending(commit, !lacksStart);
    }
  }

  /** Returns false if the catalog is not ready for a transaction yet. */
  private boolean show(Pending next) {
    if (catalog.isStale()) {
      if (!catalog.refresh(lastId)) {
        return false;
      }
      wanted.clear();
      toast.reset();
      listener.tablesChanged(catalog.tables());
    }
    for (Table table : catalog.withNewPersistence(next.commit.xid())) {
      if (shows(table)) {
        events.add(
            Notice.now(
                database,
                Notice.Cause.UNREADABLE,
                table.watchedName(),
                "Transaction %d set %s to logged or unlogged. What is written to a table while it is unlogged is missing."
                    .formatted(lastId, table.name())));
      }
    }
    decoder.commit(
        new TransactionDecoder.Commit(
            next.commit,
            next.commit.transaction(database, lastId),
            next.hasStart,
            catalog.relations(),
            catalog.schemaChanges()));
    return true;
  }

  @Override
  public HeapDecoder.Use use(long file) {
    return catalog.use(file);
  }

  @Override
  public boolean shows(Table table) {
    return wanted.computeIfAbsent(table, listener::wants);
  }

  @Override
  public byte @Nullable [] findToast(long table, long id, int size) {
    return toast.find(table, id, size);
  }

  @Override
  public void unknownFile(long file) {
    whyLost =
        "Changes to file %d are left out, since its table is not known."
            .formatted(file & 0xFFFFFFFFL);
  }

  @Override
  public void doubtful(TupleDescriptor descriptor, boolean fits) {
    whyLost =
        "Rows of %s do not fit its columns, so their values are unknown."
            .formatted(descriptor.table().name());
  }
}

package com.dbw.postgres.internal.logical;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.TableDefinition;
import com.dbw.postgres.internal.catalog.CatalogScan;
import com.dbw.postgres.internal.sql.Sql;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.postgresql.replication.LogSequenceNumber;

/**
 * The schema changes that scans of the catalog have found, until the stream has come to them.
 * Thread-safe.
 *
 * <p>The stream may be far behind the catalog. So a change waits until all that had committed at
 * its scan has been read, unless a row comes earlier that shows the table as the change left it.
 */
final class SchemaChangeQueue {
  private static final int MOST_REMEMBERED = 1000;

  private final Sql sql;
  private final Deque<Pending> pending = new ArrayDeque<>();
  private final Deque<Notice> recent = new ArrayDeque<>();
  private @Nullable CatalogScan last;
  private String version = "";

  /** A change that committed before a position of the WAL. */
  private record Pending(long position, Notice notice, SchemaChange change) {}

  SchemaChangeQueue(Sql sql) {
    this.sql = sql;
  }

  /** Compares the catalog with the last scan. */
  void scan() {
    // The link's lock comes first, since a caller may hold it already.
    sql.link().run(connection -> compare());
  }

  private synchronized void compare() {
    String present = CatalogScan.version(sql);
    if (present.equals(version)) {
      return;
    }
    CatalogScan scan = new CatalogScan(sql);
    if (last != null) {
      // Not the insert position, which the stream of an idle server may never reach.
      Map.Entry<String, Instant> now =
          sql.one(
              "select pg_current_wal_flush_lsn(), clock_timestamp()",
              row -> Map.entry(row.getString(1), Sql.time(row, 2)));
      long position = LogSequenceNumber.valueOf(now.getKey()).asLong();
      for (SchemaChange change : scan.since(last)) {
        change
            .notice(sql.link().database(), now.getValue())
            .ifPresent(notice -> add(new Pending(position, notice, change)));
      }
    }
    last = scan;
    version = present;
  }

  private void add(Pending found) {
    pending.add(found);
    recent.add(found.notice);
    if (recent.size() > MOST_REMEMBERED) {
      recent.remove();
    }
  }

  /** Returns the latest changes that were found, taken or not. */
  synchronized List<Notice> recent() {
    return List.copyOf(recent);
  }

  /** Takes the changes that had committed before a position. */
  synchronized void takeUpTo(long position, List<Event> events) {
    while (!pending.isEmpty() && pending.element().position <= position) {
      events.add(pending.remove().notice);
    }
  }

  /** Takes the changes that have given a table the name and columns which the stream now has. */
  void takeLeadingTo(Table table, List<Event> events) {
    if (!isAsScanned(table)) {
      scan();
    }
    take(table, events);
  }

  private synchronized boolean isAsScanned(Table table) {
    return last != null && fits(last.definition(table.id()), table);
  }

  private synchronized void take(Table table, List<Event> events) {
    List<Pending> own = new ArrayList<>();
    for (Pending each : pending) {
      if (each.change.latest().id().equals(table.id())) {
        if (own.isEmpty() && fits(each.change.before(), table)) {
          return;
        }
        own.add(each);
        if (fits(each.change.after(), table) || each.change.before() == null) {
          own.forEach(taken -> events.add(taken.notice));
          pending.removeAll(own);
          return;
        }
      }
    }
  }

  private static boolean fits(@Nullable TableDefinition definition, Table table) {
    return definition != null
        && definition.id().equals(table.id())
        && definition.name().equals(table.name())
        && definition.table().columnNames().equals(table.columnNames());
  }
}

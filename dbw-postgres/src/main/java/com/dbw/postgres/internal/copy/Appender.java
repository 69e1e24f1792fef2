package com.dbw.postgres.internal.copy;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Refusal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Stores a batch in one transaction. COPY has no ON CONFLICT, so copies take an advisory lock and
 * first look up which events are there. That also keeps events unique in a table without a key.
 */
final class Appender {
  /**
   * The table lock keeps CREATE TRIGGER out between the check for triggers and the COPY. The commit
   * must be durable, since an operationsLimit may delete the originals right after it.
   */
  private static final String BEGIN =
      """
      begin isolation level read committed;
      select set_config('lock_timeout', '%5$s', true), %6$s,
             set_config('idle_in_transaction_session_timeout', '60s', true),
             case current_setting('synchronous_commit')
               when 'off' then set_config('synchronous_commit', 'local', true) end,
             %4$s(6578807, %2$s::oid::int);
      lock table only %1$s in row exclusive mode;
      select w.source, head.psn, %3$s, w.psn is null or w.psn = head.psn
               or exists (select from %1$s t where t.source = w.source and t.psn = w.psn)
      from unnest(?::text[], ?::bigint[]) w (source, psn),
      lateral (select max(t.psn) psn from %1$s t where t.source = w.source) head
      """;

  private static final String STORED =
      """
      select e.i, t.seq <> e.seq or t."timestamp" <> e.micros
      from unnest(?::text[], ?::bigint[], ?::bigint[], ?::bigint[])
        with ordinality e (source, psn, seq, micros, i),
      lateral (select t.seq, t."timestamp" from %s t where t.source = e.source and t.psn = e.psn limit 1) t
      """;

  private final TableName name;
  private final String table;
  private final String beginExclusive;
  private final String beginShared;

  private record Key(String source, long psn) {}

  Appender(TableName table) {
    this.name = table;
    this.table = Quote.name(table);
    this.beginExclusive = beginSql(table, "pg_advisory_xact_lock", "2s");
    // Of two concurrent batches, the later waits in Java for the earlier to commit. If the earlier
    // waits for a lock of the later, the server sees no deadlock, and only this time-out ends it.
    this.beginShared = beginSql(table, "pg_advisory_xact_lock_shared", "200ms");
  }

  private static String beginSql(TableName table, String lock, String timeout) {
    return BEGIN.formatted(
        Quote.name(table),
        Quote.regclass(table),
        Exemption.isCaptured(table),
        lock,
        timeout,
        OwnSettings.LOCAL);
  }

  /** Returns how many events were new, or nothing if dbw's triggers are on the table. */
  OptionalInt append(Connection connection, List<Entry> events, Map<String, Long> watermarks)
      throws SQLException {
    try {
      Map<String, Long> highest = new HashMap<>();
      boolean captured = begin(connection, beginExclusive, events, watermarks, highest);
      List<Entry> fresh = captured ? List.of() : fresh(connection, events, highest);
      if (!fresh.isEmpty()) {
        CopyText.send(connection, table, fresh);
      }
      execute(connection, "commit");
      return captured ? OptionalInt.empty() : OptionalInt.of(fresh.size());
    } catch (SQLException | RuntimeException e) {
      rollBack(connection, e);
      throw e;
    }
  }

  /** Takes the lock shared, so the table's key must keep out what a concurrent call stores. */
  boolean appendConcurrently(
      Connection connection,
      List<Entry> events,
      Map<String, Long> watermarks,
      BooleanSupplier mayCommit)
      throws SQLException {
    try {
      Map<String, Long> highest = new HashMap<>();
      boolean allNew =
          !begin(connection, beginShared, events, watermarks, highest) && ascend(events, highest);
      if (allNew) {
        CopyText.send(connection, table, events);
      }
      boolean commits = allNew && mayCommit.getAsBoolean();
      execute(connection, commits ? "commit" : "rollback");
      return commits;
    } catch (SQLException | RuntimeException e) {
      rollBack(connection, e);
      throw e;
    }
  }

  private static void rollBack(Connection connection, Exception cause) {
    try {
      execute(connection, "rollback");
    } catch (SQLException lost) {
      cause.addSuppressed(lost);
    }
  }

  /**
   * Begins the transaction, checks the watermarks, and fills in the highest psn of the events'
   * sources. Returns whether dbw's triggers are on the table.
   */
  private boolean begin(
      Connection connection,
      String sql,
      List<Entry> events,
      Map<String, Long> watermarks,
      Map<String, Long> highest)
      throws SQLException {
    Set<String> sources = new HashSet<>();
    events.forEach(event -> sources.add(event.source()));
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setObject(1, sources.toArray(String[]::new));
      statement.setObject(2, sources.stream().map(watermarks::get).toArray(Long[]::new));
      statement.execute();
      for (int before = 0; before < 3; before++) {
        statement.getMoreResults();
      }
      ResultSet rows = statement.getResultSet();
      boolean captured = false;
      while (rows.next()) {
        if (rows.getString(2) != null) {
          highest.put(rows.getString(1), rows.getLong(2));
        }
        if (!rows.getBoolean(4)) {
          throw lost(rows.getString(1), watermarks, highest);
        }
        captured = rows.getBoolean(3);
      }
      return captured;
    }
  }

  private DbwException lost(
      String source, Map<String, Long> watermarks, Map<String, Long> highest) {
    long committed = watermarks.getOrDefault(source, 0L);
    long left = highest.getOrDefault(source, Long.MAX_VALUE);
    return new DbwException(
        ("Table %s has lost the events of source %.200s %s, as in a restore or a failover."
                + " Start the copy again, which stores them anew.")
            .formatted(
                name, source, left < committed ? "after psn " + left : "up to psn " + committed));
  }

  /** Returns the events that are neither in the table nor earlier in the batch. */
  private List<Entry> fresh(Connection connection, List<Entry> events, Map<String, Long> highest)
      throws SQLException {
    if (ascend(events, highest)) {
      return events;
    }
    BitSet stored = new BitSet();
    try (PreparedStatement statement = connection.prepareStatement(STORED.formatted(table))) {
      statement.setObject(1, events.stream().map(Entry::source).toArray(String[]::new));
      statement.setObject(2, events.stream().mapToLong(Entry::psn).toArray());
      statement.setObject(3, events.stream().mapToLong(Entry::seq).toArray());
      statement.setObject(4, events.stream().mapToLong(Entry::timestamp).toArray());
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        if (rows.getBoolean(2)) {
          throw keyIsTaken();
        }
        stored.set(rows.getInt(1) - 1);
      }
    }
    Map<Key, Entry> seen = new HashMap<>();
    List<Entry> fresh = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Entry event = events.get(i);
      Entry earlier = seen.putIfAbsent(new Key(event.source(), event.psn()), event);
      if (earlier == null && !stored.get(i)) {
        fresh.add(event);
      } else if (earlier != null
          && (earlier.seq() != event.seq() || earlier.timestamp() != event.timestamp())) {
        throw keyIsTaken();
      }
    }
    return fresh;
  }

  private static Refusal keyIsTaken() {
    return new Refusal("the table has another event with this source and psn", null);
  }

  /** Tells whether each event is above all before it in its source, so that none can be stored. */
  private static boolean ascend(List<Entry> events, Map<String, Long> highest) {
    for (Entry event : events) {
      Long before = highest.put(event.source(), event.psn());
      if (before != null && before >= event.psn()) {
        return false;
      }
    }
    return true;
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}

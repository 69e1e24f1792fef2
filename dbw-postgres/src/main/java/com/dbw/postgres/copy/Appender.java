package com.dbw.postgres.copy;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.spi.EventTable.Entry;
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
 * Stores a batch in one transaction. COPY has no ON CONFLICT, so copies take turns and look first.
 * That also keeps events unique in a table without a key.
 */
final class Appender {
  /**
   * The table lock keeps CREATE TRIGGER out between the look and the COPY. The commit must be
   * durable, since an operationsLimit may delete the originals right after it.
   */
  private static final String LOOK =
      """
      begin isolation level read committed;
      select set_config('lock_timeout', '%5$s', true), %6$s,
             set_config('idle_in_transaction_session_timeout', '60s', true),
             case current_setting('synchronous_commit')
               when 'off' then set_config('synchronous_commit', 'local', true) end,
             %4$s(6578807, %2$s::oid::int);
      lock table only %1$s in row exclusive mode;
      select s, (select max(psn) from %1$s where source = s), %3$s from unnest(?::text[]) s
      """;

  private static final String STORED =
      """
      select i from unnest(?::text[], ?::bigint[]) with ordinality e (s, p, i),
      lateral (select from %s where source = s and psn = p limit 1) t
      """;

  private final String table;
  private final String lookAlone;
  private final String lookBeside;

  private record Key(String source, long psn) {}

  Appender(TableName table) {
    this.table = Quote.name(table);
    this.lookAlone = lookSql(table, "pg_advisory_xact_lock", "2s");
    // The server cannot see that the later of two batches waits for the earlier. A deadlock through
    // that wait ends only with this time-out.
    this.lookBeside = lookSql(table, "pg_advisory_xact_lock_shared", "200ms");
  }

  private static String lookSql(TableName table, String lock, String timeout) {
    return LOOK.formatted(
        Quote.name(table),
        Quote.regclass(table),
        Exemption.isCaptured(table),
        lock,
        timeout,
        OwnSettings.LOCAL);
  }

  /** Returns how many events were new, or nothing if dbw's triggers are on the table. */
  OptionalInt append(Connection connection, List<Entry> events) throws SQLException {
    try {
      Map<String, Long> highest = new HashMap<>();
      boolean captured = look(connection, lookAlone, events, highest);
      List<Entry> fresh = captured ? List.of() : fresh(connection, events, highest);
      if (!fresh.isEmpty()) {
        CopyText.send(connection, table, fresh);
      }
      execute(connection, "commit");
      return captured ? OptionalInt.empty() : OptionalInt.of(fresh.size());
    } catch (SQLException e) {
      throw rolledBack(connection, e);
    }
  }

  /** Takes no turn, so the table's key must keep out what a concurrent call stores. */
  boolean appendBeside(Connection connection, List<Entry> events, BooleanSupplier mayCommit)
      throws SQLException {
    try {
      Map<String, Long> highest = new HashMap<>();
      boolean allNew = !look(connection, lookBeside, events, highest) && ascend(events, highest);
      if (allNew) {
        CopyText.send(connection, table, events);
      }
      boolean commits = allNew && mayCommit.getAsBoolean();
      execute(connection, commits ? "commit" : "rollback");
      return commits;
    } catch (SQLException e) {
      throw rolledBack(connection, e);
    }
  }

  private static SQLException rolledBack(Connection connection, SQLException cause) {
    try {
      execute(connection, "rollback");
    } catch (SQLException lost) {
      cause.addSuppressed(lost);
    }
    return cause;
  }

  /** Begins, fills in the highest psn of the events' sources, and tells of dbw's triggers. */
  private boolean look(
      Connection connection, String sql, List<Entry> events, Map<String, Long> highest)
      throws SQLException {
    Set<String> sources = new HashSet<>();
    events.forEach(event -> sources.add(event.source()));
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setObject(1, sources.toArray(String[]::new));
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
        captured = rows.getBoolean(3);
      }
      return captured;
    }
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
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        stored.set(rows.getInt(1) - 1);
      }
    }
    Set<Key> seen = new HashSet<>();
    List<Entry> fresh = new ArrayList<>();
    for (int i = 0; i < events.size(); i++) {
      Entry event = events.get(i);
      if (!stored.get(i) && seen.add(new Key(event.source(), event.psn()))) {
        fresh.add(event);
      }
    }
    return fresh;
  }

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

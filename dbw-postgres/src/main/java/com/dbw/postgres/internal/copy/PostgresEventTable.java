package com.dbw.postgres.internal.copy;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.EventTable;
import com.dbw.spi.Link;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** An events table that exists and has the right columns. */
final class PostgresEventTable implements EventTable {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(500);

  private final Sql sql;
  private final TableName table;
  private final TableName rejects;
  private final CheckpointTable checkpoints;
  private final boolean isPlain;
  private final Appender appender;
  private volatile long lastCheck = System.nanoTime();

  /** A plain table has the key, and nothing that could tell in which order rows were written. */
  PostgresEventTable(Sql sql, TableName table, boolean isPlain) {
    this.isPlain = isPlain;
    this.sql = sql;
    this.table = table;
    this.rejects = PostgresEventTables.companion(table, "_rejected");
    this.checkpoints = new CheckpointTable(sql, table);
    this.appender = new Appender(table);
  }

  @Override
  public String name() {
    return table.toString();
  }

  @Override
  public String rejectsName() {
    return rejects.toString();
  }

  @Override
  public Map<String, Long> highest() {
    // One index probe per source, where GROUP BY would read the whole table.
    return sql.map(
        """
        with recursive head as (
          (select source, psn from %1$s where source is not null and psn is not null
           order by source desc, psn desc limit 1)
          union all
          select next.* from head, lateral (
            select source, psn from %1$s t where t.source < head.source and psn is not null
            order by source desc, psn desc limit 1) next)
        select source, psn from head
        """
            .formatted(Quote.name(table)),
        row -> Map.entry(row.getString(1), row.getLong(2)));
  }

  @Override
  public Set<Stamp> stamps(Collection<String> sources, Range range) {
    return Set.copyOf(
        sql.list(
            "select psn, \"timestamp\" from %s where source = any (?) and psn between ? and ?"
                .formatted(Quote.name(table)),
            row -> new Stamp(row.getLong(1), row.getLong(2)),
            sources.toArray(String[]::new),
            range.first(),
            range.last()));
  }

  @Override
  public long storedThrough(String source, Range range) {
    long unbroken =
        sql.one(
            """
            select count(*) from (
              select psn, row_number() over (order by psn) n
              from (select distinct psn from %s where source = ? and psn between ? and ?) stored) r
            where psn = ? + n - 1
            """
                .formatted(Quote.name(table)),
            row -> row.getLong(1),
            source,
            range.first(),
            range.last(),
            range.first());
    return range.first() + unbroken - 1;
  }

  @Override
  public String checkpointsName() {
    return checkpoints.name().toString();
  }

  @Override
  public Optional<List<Checkpoint>> checkpoints() {
    return checkpoints.read();
  }

  @Override
  public void save(Checkpoint checkpoint) {
    try {
      checkpoints.save(checkpoint);
    } catch (DatabaseException e) {
      // A source that no table can hold, with a NUL say, has had its events rejected already.
      if (!isBadData(e)) {
        throw e;
      }
    }
  }

  @Override
  public EventTable through(Link link) {
    return new PostgresEventTable(new Sql(link), table, isPlain);
  }

  @Override
  public boolean appendConcurrently(
      List<Entry> events, Map<String, Long> watermarks, BooleanSupplier mayCommit) {
    if (!isPlain) {
      return false;
    }
    yieldToDropDatabase();
    return sql.link()
        .call(connection -> appender.appendConcurrently(connection, events, watermarks, mayCommit));
  }

  @Override
  public int append(List<Entry> events, Map<String, Long> watermarks) {
    yieldToDropDatabase();
    OptionalInt stored = attempt(events, watermarks);
    if (stored.isEmpty()) {
      // A watch was attaching its triggers while the table was being marked.
      Exemption.claim(sql, table);
      stored = attempt(events, watermarks);
    }
    return stored.orElseThrow(
        () ->
            new DbwException(
                ("dbw captures %s, so each event would make another. Run the copy once as the"
                        + " table's owner, which exempts it, or name another table.")
                    .formatted(table)));
  }

  /** {@link Sql} disconnects if DROP DATABASE is waiting. A busy copy would never go through it. */
  private void yieldToDropDatabase() {
    if (System.nanoTime() - lastCheck > CHECK_INTERVAL.toNanos()) {
      lastCheck = System.nanoTime();
      sql.attempt("select");
    }
  }

  private OptionalInt attempt(List<Entry> events, Map<String, Long> watermarks) {
    try {
      return sql.link().call(connection -> appender.append(connection, events, watermarks));
    } catch (DatabaseException e) {
      if (isBadData(e) && e.getCause() instanceof SQLException cause) {
        throw new Refusal("the database refuses it: " + Sql.firstLine(cause), e);
      }
      throw e;
    }
  }

  /** Data exceptions, and limits such as the depth of JSON or the size of an index entry. */
  private static boolean isBadData(DatabaseException error) {
    return Sql.state(error).matches("(22|54)...");
  }

  @Override
  public int keep(List<Reject> all) {
    if (PostgresEventTables.find(sql, rejects).isEmpty()) {
      PostgresEventTables.create(sql, rejects, "rejects.sql");
    }
    return sql.list(
            """
        insert into %s (digest, at, position, reason, content)
        select sha256(content), now(), position, reason, content
        from unnest(?::text[], ?::text[], ?::bytea[]) r (position, reason, content)
        on conflict do nothing returning true
        """
                .formatted(Quote.name(rejects)),
            row -> true,
            all.stream().map(reject -> ascii(reject.position())).toArray(String[]::new),
            all.stream().map(reject -> ascii(reject.reason())).toArray(String[]::new),
            all.stream().map(Reject::content).toArray(byte[][]::new))
        .size();
  }

  /** A reason may quote a character that the database's encoding lacks. */
  private static String ascii(String text) {
    return text.replaceAll("[^ -~]", "?");
  }
}

package com.dbw.postgres.copy;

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
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** An events table that exists and has the right columns. */
final class PostgresEventTable implements EventTable {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private final Sql sql;
  private final TableName table;
  private final TableName rejects;
  private final boolean isPlain;
  private final Appender appender;
  private volatile long lastLook = System.nanoTime();

  /** A plain table has the key, and nothing that could tell in which order rows were written. */
  PostgresEventTable(Sql sql, TableName table, TableName rejects, boolean isPlain) {
    this.isPlain = isPlain;
    this.sql = sql;
    this.table = table;
    this.rejects = rejects;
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
  public EventTable through(Link link) {
    return new PostgresEventTable(new Sql(link), table, rejects, isPlain);
  }

  @Override
  public boolean appendBeside(List<Entry> events, BooleanSupplier mayCommit) {
    if (!isPlain) {
      return false;
    }
    stepAside();
    return sql.link().call(connection -> appender.appendBeside(connection, events, mayCommit));
  }

  @Override
  public int append(List<Entry> events) {
    stepAside();
    OptionalInt stored = attempt(events);
    if (stored.isEmpty()) {
      // A watch was attaching its triggers while the table was being marked.
      Exemption.claim(sql, table);
      stored = attempt(events);
    }
    return stored.orElseThrow(
        () ->
            new DbwException(
                ("dbw captures %s, so each event would make another. Run the copy once as the"
                        + " table's owner, which exempts it, or name another table.")
                    .formatted(table)));
  }

  /** Any statement through {@link Sql} gives way to DROP DATABASE. */
  private void stepAside() {
    if (System.nanoTime() - lastLook > BETWEEN_LOOKS.toNanos()) {
      lastLook = System.nanoTime();
      sql.attempt("select");
    }
  }

  private OptionalInt attempt(List<Entry> events) {
    try {
      return sql.link().call(connection -> appender.append(connection, events));
    } catch (DatabaseException e) {
      String state = Sql.state(e);
      // Data exceptions, and limits such as the depth of JSON or the size of an index entry.
      if (state.matches("(22|54)...") && e.getCause() instanceof SQLException cause) {
        throw new Refusal(Sql.firstLine(cause), e);
      }
      throw e;
    }
  }

  @Override
  public void keep(List<Reject> all) {
    if (PostgresEventTables.find(sql, rejects).isEmpty()) {
      PostgresEventTables.create(sql, rejects, "rejects.sql");
    }
    sql.update(
        """
        insert into %s (digest, at, position, reason, content)
        select sha256(content), now(), position, reason, content
        from unnest(?::text[], ?::text[], ?::bytea[]) r (position, reason, content)
        on conflict do nothing
        """
            .formatted(Quote.name(rejects)),
        all.stream().map(reject -> ascii(reject.position())).toArray(String[]::new),
        all.stream().map(reject -> ascii(reject.reason())).toArray(String[]::new),
        all.stream().map(Reject::content).toArray(byte[][]::new));
  }

  /** The very character that the database's encoding lacks may be the reason. */
  private static String ascii(String text) {
    return text.replaceAll("[^ -~]", "?");
  }
}

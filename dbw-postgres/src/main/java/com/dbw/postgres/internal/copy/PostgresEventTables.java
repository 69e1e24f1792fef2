package com.dbw.postgres.internal.copy;

import com.dbw.DbwException;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTables;
import com.dbw.spi.Link;
import com.dbw.spi.Resources;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Finds or creates an events table, and checks that it can be used as it is. */
public final class PostgresEventTables implements EventTables {
  private static final int LONGEST_NAME = 63;
  private static final List<String> COLUMNS =
      List.of("source", "semantics", "name", "seq", "psn", "timestamp", "payload");
  private static final List<String> NUMBERS = List.of("seq", "psn", "timestamp");

  @Override
  public String type() {
    return "postgresql";
  }

  @Override
  public EventTable open(Link link, String name) {
    Sql sql = new Sql(link);
    TableName typed = parse(name);
    Optional<TableName> found =
        find(sql, typed).or(() -> find(sql, parse(name.toLowerCase(Locale.ROOT))));
    if (found.isEmpty()) {
      create(sql, typed, "events.sql");
    }
    TableName table = found.or(() -> find(sql, typed)).orElseThrow();
    checkColumns(sql, table);
    Exemption.claim(sql, table);
    return new PostgresEventTable(sql, table, isPlain(sql, table));
  }

  static Optional<TableName> find(Sql sql, TableName table) {
    return sql
        .list(
            """
            select nspname, relname from pg_catalog.pg_class c
            join pg_catalog.pg_namespace n on n.oid = relnamespace
            where c.oid = pg_catalog.to_regclass(concat_ws('.', quote_ident(?), quote_ident(?)))
            """,
            row -> new TableName(row.getString(1), row.getString(2)),
            table.schema(),
            table.name())
        .stream()
        .findAny();
  }

  /**
   * Adds the comment that exempts it in the same transaction, so that no watch ever captures it.
   */
  static void create(Sql sql, TableName table, String columnsFile) {
    try {
      // IF NOT EXISTS alone fails when two sessions create at once.
      sql.update(
          """
          select pg_advisory_xact_lock(6578807, hashtext('creating a table for a copy'));
          create table if not exists %1$s %2$s;
          comment on table %1$s is %3$s
          """
              .formatted(
                  Quote.name(table),
                  Resources.text(PostgresEventTables.class, columnsFile),
                  Quote.literal(CopyMark.SENTENCE)));
    } catch (DatabaseException e) {
      if (Sql.state(e).equals("3F000")) {
        throw new UsageException(
            "There is no schema for table %s. Create it, or name another.".formatted(table), e);
      } else if (Sql.state(e).equals("42501")) {
        throw new DbwException(
            "This role may not create table %s. Grant it CREATE on the schema, and start again."
                .formatted(table),
            e);
      }
      throw e;
    }
  }

  private static TableName parse(String name) {
    List<String> parts = List.of(name.split("\\.", -1));
    if (parts.size() > 2 || parts.stream().anyMatch(part -> part.isBlank() || !fits(part))) {
      throw new UsageException(
          "'%s' is not a table's name. Give TABLE or SCHEMA.TABLE, each of %d bytes at most."
              .formatted(name, LONGEST_NAME));
    }
    return new TableName(parts.size() == 2 ? parts.get(0) : null, parts.get(parts.size() - 1));
  }

  /** Returns the name of a table that goes with an events table. */
  static TableName companion(TableName table, String suffix) {
    String stem = table.name();
    while (!fits(stem + suffix)) {
      stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
    }
    return new TableName(table.schema(), stem + suffix);
  }

  private static boolean fits(String name) {
    return name.getBytes(StandardCharsets.UTF_8).length <= LONGEST_NAME;
  }

  private static boolean isPlain(Sql sql, TableName table) {
    return sql.one(
        """
        select relnatts = 7 and relkind = 'r' and not relhassubclass
          and not exists (select from pg_catalog.pg_trigger where tgrelid = c.oid)
          and exists (select from pg_catalog.pg_constraint k where conrelid = c.oid
                      and pg_get_constraintdef(k.oid) = 'PRIMARY KEY (source, psn)')
        from pg_catalog.pg_class c where oid = %s
        """
            .formatted(Quote.regclass(table)),
        row -> row.getBoolean(1));
  }

  /** A wrong column would otherwise make the server refuse every event, one by one. */
  private static void checkColumns(Sql sql, TableName table) {
    Map<String, Boolean> isNumber =
        sql.map(
            """
            select attname, typcategory = 'N' from pg_catalog.pg_attribute
            join pg_catalog.pg_type t on t.oid = atttypid where attrelid = %s
            """
                .formatted(Quote.regclass(table)),
            row -> Map.entry(row.getString(1), row.getBoolean(2)));
    for (String column : COLUMNS) {
      if (!Boolean.valueOf(NUMBERS.contains(column)).equals(isNumber.get(column))) {
        String type = NUMBERS.contains(column) ? "bigint" : "text";
        throw new UsageException(
            "Table %s needs a column '%s' of type %s. Change the table, or name another."
                .formatted(table, column, column.equals("payload") ? "jsonb" : type));
      }
    }
  }
}

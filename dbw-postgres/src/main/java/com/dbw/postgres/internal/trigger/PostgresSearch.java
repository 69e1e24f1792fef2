package com.dbw.postgres.internal.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Operation.Kind;
import com.dbw.Table;
import com.dbw.feed.Filter;
import com.dbw.internal.text.RecordLiteral;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.HistorySearch;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls the functions of search.sql. */
final class PostgresSearch implements HistorySearch {
  private static final Map<String, Kind> KINDS =
      Map.of(
          "I",
          Kind.INSERT,
          "F",
          Kind.INSERT,
          "U",
          Kind.UPDATE,
          "D",
          Kind.DELETE,
          "T",
          Kind.TRUNCATE);

  private final Sql sql;
  private final Layouts layouts;

  /** The layouts that searches have met, as records spell them. A lost one has no table. */
  private final Map<String, Optional<Table>> met = new LinkedHashMap<>();

  /** How many of a segment's operations pass a filter, as far as the index can tell. */
  private enum Share {
    NONE,
    SOME,
    ALL
  }

  /** A row of dbw.segments. */
  private record Holding(Range segment, String layout, String op, boolean hasField) {}

  private record Outcome(List<String> unknown, boolean isComplete, List<Range> chunks) {}

  PostgresSearch(Sql sql, Layouts layouts) {
    this.sql = sql;
    this.layouts = layouts;
  }

  @Override
  public List<Range> candidates(Range range, Filter filter, Predicate<Table> tables) {
    return unlessUnsendable(List.of(range), () -> new Search(filter, tables).candidates(range));
  }

  /** One call for candidates. It scans only where the index of segments leaves a doubt. */
  private final class Search {
    private final Filter filter;
    private final Predicate<Table> tables;
    private final Map<String, String> patterns = new LinkedHashMap<>();

    Search(Filter filter, Predicate<Table> tables) {
      this.filter = filter;
      this.tables = tables;
    }

    List<Range> candidates(Range range) {
      Map<Range, Share> segments = new LinkedHashMap<>();
      for (Holding each :
          sql.list(
              "select * from dbw.segments(?, ?, ?)",
              row ->
                  new Holding(
                      new Range(row.getLong(1), row.getLong(2)),
                      String.valueOf(row.getString(3)),
                      String.valueOf(row.getString(4)),
                      row.getBoolean(5)),
              range.first(),
              range.last(),
              RowPatterns.firstFields(filter.row()))) {
        segments.merge(
            each.segment.intersection(range),
            share(each),
            (one, other) -> one == other ? one : Share.SOME);
      }
      List<Range> found = new ArrayList<>();
      long next = range.first();
      for (Map.Entry<Range, Share> segment : segments.entrySet()) {
        Range numbers = segment.getKey();
        if (segment.getValue() != Share.SOME && !numbers.isEmpty()) {
          found.addAll(scan(new Range(next, numbers.first() - 1)));
          found.addAll(segment.getValue() == Share.ALL ? List.of(numbers) : List.of());
          next = numbers.last() + 1;
        }
      }
      found.addAll(scan(new Range(next, range.last())));
      return found;
    }

    private Share share(Holding held) {
      String pattern = pattern(held.layout);
      if (pattern.equals(RowPatterns.NONE)
          || !wants(held.op)
          || (!held.hasField && RowPatterns.firstField(pattern).isPresent())) {
        return Share.NONE;
      }
      return filter.testsValues() || filter.namesWriter() ? Share.SOME : Share.ALL;
    }

    private boolean wants(String op) {
      Kind kind = KINDS.get(op);
      return kind == null || filter.kinds().isEmpty() || filter.kinds().contains(kind);
    }

    /** The records of a lost layout are read, which reports them. */
    private String pattern(String layout) {
      return patterns.computeIfAbsent(
          layout,
          absent ->
              met.computeIfAbsent(layout, PostgresSearch.this::table)
                  .map(
                      table ->
                          tables.test(table)
                              ? RowPatterns.ofRow(table, filter.row())
                              : RowPatterns.NONE)
                  .orElse(RowPatterns.ANY));
    }

    private List<Range> scan(Range range) {
      if (range.isEmpty()) {
        return List.of();
      }
      Outcome outcome = scanOnce(range);
      if (!outcome.unknown.isEmpty()) {
        outcome.unknown.forEach(layout -> pattern(String.valueOf(layout)));
        outcome = scanOnce(range);
      }
      return outcome.isComplete && outcome.unknown.isEmpty() ? outcome.chunks : List.of(range);
    }

    private Outcome scanOnce(Range range) {
      return sql.one(
          "select * from dbw.candidates(?, ?, jsonb_object(?::text[], ?::text[]), ?::\"char\"[], ?, ?, ?, ?)",
          row ->
              new Outcome(
                  Arrays.asList(Sql.texts(row, 1)),
                  row.getBoolean(2),
                  ranges(row.getArray(3), range)),
          range.first(),
          range.last(),
          texts(patterns.keySet()),
          texts(patterns.values()),
          KINDS.keySet().stream().filter(this::wants).toArray(String[]::new),
          RowPatterns.ofText(filter.grep()),
          texts(filter.users()),
          texts(filter.apps()),
          texts(filter.tags()));
    }
  }

  private static String[] texts(Collection<String> names) {
    return names.toArray(String[]::new);
  }

  private static List<Range> ranges(@Nullable Array pairs, Range within) throws SQLException {
    List<Range> ranges = new ArrayList<>();
    Long[] ends = pairs == null ? new Long[0] : (Long[]) pairs.getArray();
    for (int i = 0; i < ends.length; i += 2) {
      ranges.add(new Range(ends[i], ends[i + 1]).intersection(within));
    }
    return ranges;
  }

  @Override
  public List<Tally> tallies(Range range) {
    return unlessUnsendable(
        List.of(),
        () ->
            sql.list("select * from dbw.tallies(?, ?)", this::tally, range.first(), range.last()));
  }

  private Tally tally(ResultSet row) throws SQLException {
    RecordLiteral header = new RecordLiteral(row.getBytes(1), PageReader.HEADER_FIELDS, null);
    List<Count> counts = new ArrayList<>();
    for (String count : Sql.texts(row, 4)) {
      int space = count.indexOf(' ');
      Kind kind = KINDS.get(count.substring(0, 1));
      if (kind != null) {
        long operations = Long.parseLong(count, 1, space, 10);
        met.computeIfAbsent(count.substring(space + 1), this::table)
            .ifPresent(table -> counts.add(new Count(table, kind, operations)));
      }
    }
    return new Tally(
        PageReader.transaction(sql.link().database(), header, PageReader.time(row)),
        new Range(row.getLong(3), number(header, 2)),
        new Range(number(header, 0), number(header, 1)),
        counts);
  }

  private static long number(RecordLiteral header, int field) {
    return Long.parseLong(Objects.requireNonNull(header.text(field)));
  }

  private Optional<Table> table(String layout) {
    try {
      return Optional.of(layouts.find(layout.getBytes(UTF_8)));
    } catch (IllegalArgumentException lost) {
      return Optional.empty();
    }
  }

  /** A text that the database's encoding and UTF-8 do not share leaves the work to the reading. */
  private static <T> T unlessUnsendable(T otherwise, Supplier<T> call) {
    try {
      return call.get();
    } catch (DatabaseException e) {
      if (!PostgresAuditLog.isUnsendable(e)) {
        throw e;
      }
      return otherwise;
    }
  }

  @Override
  public Map<Long, Long> operationsBySecond(Range range) {
    return sql.map(
        """
        set local jit = off; set local work_mem = '64MB';
        select floor(date_part('epoch', tx_at))::bigint, sum((last_no - first_no + 1)::int)
        from dbw.dbw_chunk where last_no between ? and ? group by 1
        """,
        row -> Map.entry(row.getLong(1), row.getLong(2)),
        range.first(),
        range.last());
  }
}

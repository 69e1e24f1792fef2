package com.dbw.postgres.internal.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.text.RecordLiteral;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.UndoLog;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the tables of undo-log.sql and truncated-rows.sql. */
final class PostgresUndoLog implements UndoLog {
  private final Sql sql;
  private final Layouts layouts;

  private record Truncation(
      String id, @Nullable String layout, int parts, List<SequenceValue> sequences) {}

  PostgresUndoLog(Sql sql, Layouts layouts) {
    this.sql = sql;
    this.layouts = layouts;
  }

  @Override
  public List<StoredUndo> undos() {
    return undosAfter(0);
  }

  @Override
  public List<StoredUndo> undosAfter(long no) {
    return sql.list(
        "select * from dbw.undos(?)",
        row -> {
          Long[] ends = (Long[]) row.getArray(3).getArray();
          List<Range> takenBack = new ArrayList<>();
          for (int i = 0; i < ends.length; i += 2) {
            takenBack.add(new Range(ends[i], ends[i + 1]));
          }
          return new StoredUndo(new Range(row.getLong(1), row.getLong(2)), takenBack);
        },
        no);
  }

  @Override
  public Optional<List<SequenceValue>> readTruncated(Operation truncate, Consumer<Row> rows) {
    return sql
        .list(
            "select id, layout, parts, sequences from dbw.truncation(?, ?)",
            row ->
                new Truncation(
                    row.getString(1),
                    row.getString(2),
                    row.getInt(3),
                    Stream.of(rows(row, 4)).flatMap(each -> value(each).stream()).toList()),
            truncate.no(),
            truncate.transaction().id())
        .stream()
        .findFirst()
        .filter(found -> read(found, rows))
        .map(Truncation::sequences);
  }

  /** Returns false if the names of the columns are lost, or the rows are deleted meanwhile. */
  private boolean read(Truncation truncation, Consumer<Row> rows) {
    if (truncation.layout == null) {
      return true;
    }
    byte[] layout = truncation.layout.getBytes(UTF_8);
    Table table;
    try {
      // A watch that prints scripts gets here on another thread than its reader. Calls take turns.
      table = sql.link().call(connection -> layouts.find(layout));
    } catch (IllegalArgumentException e) {
      return false;
    }
    for (int part = 1; part <= truncation.parts; part++) {
      List<byte[]> images =
          sql.list(
              "select unnest(images) from dbw.dbw_truncated_rows where truncation = ?::uuid and part = ?",
              row -> row.getBytes(1),
              truncation.id,
              part);
      if (images.isEmpty()) {
        return false;
      }
      for (byte[] image : images) {
        rows.accept(
            new Row(table, new RecordLiteral(image, table.columns().size(), null).values()));
      }
    }
    return true;
  }

  @Override
  public List<SequenceValue> woundBackSince(long no) {
    return sql.list(
        "select * from dbw.rewinds(?)", row -> value(Sql.texts(row, 1)).orElseThrow(), no);
  }

  @Override
  public Optional<Mark> checkpoint(String name, Mark mark, String scope) {
    return sql
        .list(
            "select * from dbw.checkpoint(?, ?, ?)",
            row -> new Mark(row.getLong(1), Sql.time(row, 2)),
            name,
            mark.at().atOffset(ZoneOffset.UTC),
            scope)
        .stream()
        .findFirst();
  }

  @Override
  public Catalog catalog() {
    return sql.one(
        """
        set local search_path = pg_catalog, pg_temp; set local jit = off;
        select dbw.schema_version(),
               array(select array[nspname::text, relname::text] from dbw.application_relations(), pg_namespace n
                     where n.oid = relnamespace and relkind <> 'S' order by nspname, relname)
        """,
        row -> new Catalog(row.getString(1), names(row, 2)));
  }

  @Override
  public boolean hasSequencesAt(String mark) {
    return sql.query("select from dbw.dbw_mark_sequences where mark = ?", ResultSet::next, mark);
  }

  @Override
  public List<Sequence> sequences(String mark) {
    return sql.list(
        "select * from dbw.sequences(?) order by coalesce(present, marked)",
        row -> {
          String[] present = row.getArray(1) == null ? null : Sql.texts(row, 1);
          String[] marked = row.getArray(2) == null ? null : Sql.texts(row, 2);
          return new Sequence(
              name(Objects.requireNonNull(present != null ? present : marked)),
              present != null,
              marked != null,
              value(present).orElse(null),
              value(marked).orElse(null),
              row.getBoolean(3),
              names(row, 4));
        },
        mark);
  }

  /** Reads what dbw.sequence_value gives. */
  private static Optional<SequenceValue> value(String @Nullable [] fields) {
    return fields == null || fields[2] == null
        ? Optional.empty()
        : Optional.of(
            new SequenceValue(
                name(fields), Long.parseLong(fields[2]), Boolean.parseBoolean(fields[3])));
  }

  static List<TableName> names(ResultSet row, int column) throws SQLException {
    return Stream.of(rows(row, column)).map(PostgresUndoLog::name).toList();
  }

  private static TableName name(String[] fields) {
    return new TableName(fields[0], fields[1]);
  }

  private static String[][] rows(ResultSet row, int column) throws SQLException {
    Array array = row.getArray(column);
    return array != null && array.getArray() instanceof String[][] rows ? rows : new String[0][];
  }
}

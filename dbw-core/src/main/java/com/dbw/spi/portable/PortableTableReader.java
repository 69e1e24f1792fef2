package com.dbw.spi.portable;

import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.spi.RowReader;
import com.dbw.spi.TableReader;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a table with one plain query, which cannot tell which transactions it has seen. */
record PortableTableReader(Sql sql, PageReader pages, RowReader<String> images)
    implements TableReader {

  @Override
  public Optional<Predicate<Transaction>> read(Table table, Consumer<Row> rows) {
    String key = names(table.key().stream().map(table.columnNames()::get));
    // Not through the given Sql, which would rewrite a name that looks like one of dbw's own.
    return new Sql(sql.link())
        .query(
            "select %s from %s%s"
                .formatted(
                    names(table.columnNames().stream()),
                    RowReplayer.quote(table.name()),
                    key.isEmpty() ? "" : " order by " + key),
            result -> {
              while (result.next()) {
                rows.accept(pages.row(table, images.read(result)));
              }
              return Optional.empty();
            });
  }

  private static String names(Stream<String> columns) {
    return columns.map(RowReplayer::quote).collect(Collectors.joining(", "));
  }
}

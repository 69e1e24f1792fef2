package com.dbw.postgres.internal.wal.store;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.undo.Schema;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining.Visibility;
import com.dbw.spi.Replay;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A new table with one row per operation. */
public final class ResultTable implements Output {
  private static final List<String> COLUMNS =
      List.of(
          "no",
          "db",
          "tx",
          "committed_at",
          "op",
          "schema_name",
          "table_name",
          "before",
          "after",
          "unknown",
          "redo_sql",
          "undo_sql");
  private static final List<String> TYPES =
      List.of(
          "bigint",
          "text",
          "bigint",
          "timestamptz",
          "text",
          "text",
          "text",
          "jsonb",
          "jsonb",
          "jsonb",
          "text",
          "text");
  private static final int BATCH_CHARACTERS = 1 << 20;

  private final Link link;
  private final String name;
  private final Visibility shown;
  private final Function<TableName, Optional<Schema.Relation>> relations;
  private final List<@Nullable String[]> batch = new ArrayList<>();
  private long characters;
  private long rows;

  private ResultTable(
      Link link,
      String name,
      Visibility shown,
      Function<TableName, Optional<Schema.Relation>> relations) {
    this.link = link;
    this.name = name;
    this.shown = shown;
    this.relations = relations;
  }

  /** Tells whether a table with these columns is a result table, whose rows are never mined. */
  public static boolean matches(List<String> columns) {
    return columns.size() >= COLUMNS.size() && columns.subList(0, COLUMNS.size()).equals(COLUMNS);
  }

  /**
   * Creates one and fills it, in one transaction. Returns the number of rows.
   *
   * @param typed its name, as in SQL
   * @param shown what of each operation may be stored
   */
  public static long fill(
      Link link,
      String typed,
      Visibility shown,
      Function<TableName, Optional<Schema.Relation>> relations,
      Consumer<Output> feed) {
    String name = freeName(link, typed);
    ResultTable table = new ResultTable(link, name, shown, relations);
    link.run(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            try {
              statement.execute(
                  "begin; set local idle_in_transaction_session_timeout = 0; select "
                      + OwnSettings.LOCAL
                      + "; create table %s (%s, primary key (no))"
                          .formatted(name, each(i -> COLUMNS.get(i) + " " + TYPES.get(i))));
              feed.accept(table);
              statement.execute("commit");
            } catch (SQLException | RuntimeException e) {
              if (!connection.isClosed()) {
                statement.execute("rollback");
              }
              throw e;
            }
          }
        });
    return table.rows;
  }

  @Override
  public void operation(Operation whole) {
    Operation operation = shown.apply(whole);
    if (operation == null) {
      return;
    }
    boolean hasSql = !shown.hasMasked(whole.table());
    Replay.Step step = new Replay.Step(whole.no(), whole.table(), whole.before(), whole.after());

    RowSql sql = new RowSql(relations.apply(whole.table().name()));
    @Nullable String[] values = {
      Long.toString(++rows),
      operation.transaction().database().name(),
      operation.transaction().id(),
      operation.at().toString(),
      operation.kind().name().toLowerCase(Locale.ROOT),
      operation.table().name().schema(),
      operation.table().name().name(),
      json(operation.before()),
      json(operation.after()),
      unknown(operation),
      hasSql ? sql.of(step) : null,
      hasSql && whole.row() != null ? sql.of(step.reversed()) : null
    };
    batch.add(values);
    for (String value : values) {
      characters += value == null ? 0 : value.length();
    }
    if (characters > BATCH_CHARACTERS) {
      finish();
    }
  }

  @Override
  public void finish() {
    String insert =
        "insert into %s select %s from unnest(%s) as given (%s)"
            .formatted(
                name,
                each(i -> COLUMNS.get(i) + "::" + TYPES.get(i)),
                each(i -> "?::text[]"),
                each(COLUMNS::get));
    link.run(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(insert)) {
            for (int i = 0; i < COLUMNS.size(); i++) {
              int column = i;
              statement.setObject(
                  i + 1, batch.stream().map(row -> row[column]).toArray(String[]::new));
            }
            statement.execute();
          }
        });
    batch.clear();
    characters = 0;
  }

  private static String freeName(Link link, String typed) {
    Sql sql = new Sql(link);
    String[] parts;
    try {
      parts = sql.one("select pg_catalog.parse_ident(?)", row -> Sql.texts(row, 1), typed);
    } catch (DatabaseException e) {
      if (!Sql.state(e).equals("22023")) {
        throw e;
      }
      parts = new String[0];
    }
    if (parts.length < 1 || parts.length > 2) {
      throw new UsageException(
          "'%s' is not a table's name. Write it as in SQL, such as audit.found.".formatted(typed));
    }
    String name =
        Quote.name(new TableName(parts.length == 2 ? parts[0] : null, parts[parts.length - 1]));
    if (sql.one("select pg_catalog.to_regclass(?) is not null", row -> row.getBoolean(1), typed)) {
      throw new UsageException(
          "The table %s exists already. Drop it, or name a new one.".formatted(typed));
    } else if (parts.length == 2
        && !sql.one(
            "select exists (select from pg_catalog.pg_namespace where nspname = ?)",
            row -> row.getBoolean(1),
            parts[0])) {
      throw new UsageException(
          "There is no schema %s. Create it, or name a table in another.".formatted(parts[0]));
    }
    return name;
  }

  private static String each(IntFunction<String> text) {
    return IntStream.range(0, COLUMNS.size()).mapToObj(text).collect(Collectors.joining(", "));
  }

  /** Each value is its text, which jsonb would not keep of a number such as 1e+23 or -0. */
  private static @Nullable String json(@Nullable Row row) {
    if (row == null) {
      return null;
    }
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    row.toMap()
        .forEach(
            (column, value) -> {
              if (!value.isUnknown()) {
                object.put(
                    column, value.isNull() ? null : value.isMasked() ? "***" : value.asString());
              }
            });
    return object.toString();
  }

  private static @Nullable String unknown(Operation operation) {
    var names = JsonNodeFactory.instance.arrayNode();
    List<Column> columns = operation.table().columns();
    IntStream.range(0, columns.size())
        .filter(operation::isUnknown)
        .forEach(i -> names.add(columns.get(i).name()));
    return names.isEmpty() ? null : names.toString();
  }
}

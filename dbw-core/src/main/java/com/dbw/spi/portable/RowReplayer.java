package com.dbw.spi.portable;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.Value;
import com.dbw.internal.text.SqlNames;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Replayer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo as one statement per row, which must find that row with all its values. Printing
 * and applying use the same statements. A dialect supplies the spelling.
 */
public abstract class RowReplayer implements Replayer {
  private static final String CHANGED =
      ": the row has changed since. See its history with -t and --row.";

  protected final Sql sql;
  private final Backend backend;

  /**
   * A statement that must change exactly one row, or a query that must find none.
   *
   * @param subject what a message calls the row, or the check
   * @param failure what a message says after the subject when that is not so
   */
  public record Guarded(String sql, boolean isQuery, String subject, String failure) {
    public String refusal() {
      return subject + failure;
    }
  }

  protected RowReplayer(Sql sql, Backend backend) {
    this.sql = sql;
    this.backend = backend;
  }

  /** Quotes a name as standard SQL does. */
  public static String quote(String name) {
    return SqlNames.quote(name);
  }

  /** Quotes a table's name, with its schema if it has one. */
  public static String quote(TableName table) {
    return (table.schema() == null ? "" : quote(table.schema()) + ".") + quote(table.name());
  }

  /** Spells a value, without any raw control character. */
  protected abstract String literal(Column column, String text);

  /** Returns why a value has no {@link #literal}, as a clause after the column's name. */
  protected @Nullable String obstacle(Column column, String text) {
    return null;
  }

  /** Returns why the database cannot take a step safely, as a clause after the row's name. */
  protected @Nullable String stepObstacle(Step step) {
    return null;
  }

  /** Returns the condition that a column has exactly a value, which is not NULL. */
  protected abstract String matches(Column column, String text);

  /** Narrows a condition to one of the equal rows of a table without a key. */
  protected abstract String oneRow(TableName table, String condition);

  /** Names the application's triggers that a statement would fire. */
  protected abstract List<String> triggers(TableName table, Kind kind);

  /** Returns the tables whose foreign keys act on an update, or a delete, of a table's rows. */
  protected abstract List<TableName> cascades(TableName table, Kind kind);

  /** Returns the statements that the transaction starts with. */
  protected List<String> opening(Set<TableName> written) {
    return List.of();
  }

  /** Passes each step on once, in an order that the constraints allow. */
  protected void arrange(Iterable<Step> steps, Set<TableName> written, Consumer<Step> next) {
    steps.forEach(next);
  }

  /** For {@link #arrange}: lets a step wait until the keys among the written tables allow it. */
  protected static void arrangeByKeys(
      Iterable<Step> steps, List<ForeignKey> keys, Set<TableName> written, Consumer<Step> next) {
    List<ForeignKey> among =
        keys.stream()
            .filter(key -> written.contains(key.parent()) && written.contains(key.child()))
            .toList();
    KeyOrder.arrange(steps, among, next);
  }

  /**
   * For {@link #checksBefore}: a step must not cascade to a row that has come to refer to its own.
   *
   * @param keys those that refer to the step's table
   */
  protected final List<Guarded> unreferenced(Step step, String subject, List<ForeignKey> keys) {
    List<Guarded> checks = new ArrayList<>();
    for (ForeignKey key : keys) {
      if (key.actsOn(step.kind())
          && (step.kind() == Kind.DELETE
              || key.parentColumns().stream().map(step.table()::indexOf).anyMatch(step::changes))) {
        String failure = ": it is now referenced by a row of " + key.child() + ".";
        String query = children(Objects.requireNonNull(step.from()), key);
        checks.add(new Guarded(query, true, subject, failure));
      }
    }
    return checks;
  }

  private String children(Row parent, ForeignKey key) {
    String query = "SELECT 1 FROM " + quote(key.child()) + " WHERE " + refersTo(parent, key);
    return key.child().equals(key.parent())
        ? query
            + " AND CASE WHEN "
            + hasKeyOf(parent, key, key.parentColumns())
            + " THEN 1 ELSE 0 END = 0"
        : query;
  }

  /** Returns the condition that a row of a key's child refers to a parent. */
  protected final String refersTo(Row parent, ForeignKey key) {
    return hasKeyOf(parent, key, key.childColumns());
  }

  private String hasKeyOf(Row parent, ForeignKey key, List<String> columns) {
    StringJoiner all = new StringJoiner(" AND ");
    for (int i = 0; i < columns.size(); i++) {
      String column = key.parentColumns().get(i);
      int position = parent.table().indexOf(column);
      if (position < 0) {
        throw new UndoRefusedException(
            "%s refers to the virtual column %s, whose values are not known."
                .formatted(key.child(), column));
      }
      String value = value(parent.table().columns().get(position), parent.get(position));
      all.add(quote(columns.get(i)) + " = " + value);
    }
    return all.toString();
  }

  /** Tells whether a step's INSERT or UPDATE names the column at a position. */
  protected boolean writes(Step step, int position) {
    return step.from() == null || step.changes(position);
  }

  /** Returns what stands between an INSERT's columns and its values, with a leading space. */
  protected String insertOptions(Table table) {
    return "";
  }

  /** Returns the queries that must find nothing before a step. */
  protected List<Guarded> checksBefore(Step step, String subject) {
    return List.of();
  }

  /** Returns the queries that must find nothing after a step. */
  protected List<Guarded> checksAfter(Step step, String subject) {
    return List.of();
  }

  /** Returns the statements that the transaction ends with. */
  protected List<String> closing(Replay replay) {
    return List.of();
  }

  /**
   * Runs all the statements of {@link #apply}. What it does around them is in their transaction.
   */
  protected void around(Replay replay, Runnable statements) {
    statements.run();
  }

  /** Returns the queries that must find nothing after the last step. */
  protected List<Guarded> checksAfter(Set<TableName> written) {
    return List.of();
  }

  /** Returns a script's first lines, which make the client stop and roll back at an error. */
  protected abstract String scriptHead();

  /** Returns the lines that run a statement, and raise an error unless its guard holds. */
  protected abstract String script(Guarded statement);

  @Override
  public List<Cascade> cascades(Collection<Table> parents) {
    List<Cascade> all = new ArrayList<>();
    for (Table parent : parents) {
      List<String> key = parent.key().stream().map(parent.columnNames()::get).toList();
      for (Kind kind : List.of(Kind.DELETE, Kind.UPDATE)) {
        boolean onDelete = kind == Kind.DELETE;
        for (TableName child : cascades(parent.name(), kind)) {
          all.add(new Cascade(parent.name(), key, child, List.of(), onDelete, !onDelete, false));
        }
      }
    }
    return all;
  }

  @Override
  public void print(Replay replay, Consumer<String> text) {
    Set<TableName> written = check(replay);
    text.accept(scriptHead());
    opening(written).forEach(statement -> text.accept(statement + ";\n"));
    play(replay, written, statement -> text.accept(script(statement)), made -> {});
    closing(replay).forEach(statement -> text.accept(statement + ";\n"));
    text.accept("COMMIT;\n");
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    Set<TableName> written = check(replay);
    Runnable statements =
        () -> {
          opening(written).forEach(sql::execute);
          play(replay, written, each -> refusing(each.subject, () -> run(each)), progress);
          closing(replay).forEach(sql::execute);
        };
    refusing("The transaction", () -> sql.atomically(() -> around(replay, statements)));
  }

  private void run(Guarded statement) {
    if (statement.isQuery
        ? sql.query(statement.sql, result -> result.next())
        : sql.execute(statement.sql) != 1) {
      throw new UndoRefusedException(statement.refusal());
    }
  }

  private static void refusing(String subject, Runnable work) {
    try {
      work.run();
    } catch (DatabaseException e) {
      // Without its cause, which may quote the statement, and with it a masked value.
      throw e.reason() == Reason.UNAVAILABLE
          ? e
          : new UndoRefusedException(subject + ": " + e.getMessage());
    }
  }

  /** Refuses what cannot work, and returns the tables that are written to. */
  private Set<TableName> check(Replay replay) {
    Map<TableName, Table> present = new HashMap<>();
    backend.tables().forEach(found -> present.put(found.table().name(), found.table()));
    Set<TableName> written = new LinkedHashSet<>();
    Set<List<Object>> checked = new HashSet<>();
    for (Step step : replay.steps()) {
      String reason = unwritable(step.from());
      reason = reason != null ? reason : unwritable(step.to());
      if (reason == null && checked.add(List.of(step.table(), step.kind()))) {
        reason = obstacle(step, present.get(step.table().name()));
      }
      reason = reason != null ? reason : stepObstacle(step);
      if (reason != null) {
        throw new UndoRefusedException(replay.describe(step) + ": " + reason + ".");
      }
      written.add(step.table().name());
    }
    return written;
  }

  private @Nullable String unwritable(@Nullable Row row) {
    for (int i = 0; row != null && i < row.values().size(); i++) {
      Column column = row.table().columns().get(i);
      String obstacle = row.get(i).isNull() ? null : obstacle(column, row.get(i).asString());
      if (obstacle != null) {
        return column.name() + " " + obstacle;
      }
    }
    return null;
  }

  private @Nullable String obstacle(Step step, @Nullable Table now) {
    if (now == null) {
      return "the table has been dropped or renamed";
    } else if (!now.columns().equals(step.table().columns())) {
      return "the table's shape has changed. Take the migration back first";
    }
    List<String> triggers = triggers(now.name(), step.kind());
    if (!triggers.isEmpty()) {
      return "the trigger %s would fire, and could change rows. Disable or drop it first"
          .formatted(triggers.get(0));
    }
    return null;
  }

  private void play(
      Replay replay, Set<TableName> written, Consumer<Guarded> statements, LongConsumer progress) {
    long[] made = {0};
    arrange(
        replay.steps(),
        written,
        step -> {
          String subject = replay.describe(step);
          checksBefore(step, subject).forEach(statements);
          statements.accept(statement(step, subject));
          checksAfter(step, subject).forEach(statements);
          progress.accept(++made[0]);
        });
    checksAfter(written).forEach(statements);
  }

  private Guarded statement(Step step, String subject) {
    String table = quote(step.table().name());
    List<Column> columns = step.table().columns();
    Row from = step.from();
    Row to = step.to();
    if (to == null) {
      String delete = "DELETE FROM " + table + where(Objects.requireNonNull(from));
      return new Guarded(delete, false, subject, CHANGED);
    }
    StringJoiner names = new StringJoiner(",\n  ");
    List<String> values = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (writes(step, i)) {
        String name = quote(columns.get(i).name());
        names.add(name);
        values.add((from == null ? "" : name + " = ") + value(columns.get(i), to.get(i)));
      }
    }
    String list = String.join(",\n  ", values);
    if (from == null) {
      String insert =
          "INSERT INTO %s (\n  %s)%s\nVALUES (\n  %s)"
              .formatted(table, names, insertOptions(step.table()), list);
      return new Guarded(insert, false, subject, ": the row was not inserted.");
    } else if (values.isEmpty()) {
      String missing = "SELECT n FROM (SELECT COUNT(*) n FROM %s%s) t WHERE n = 0";
      return new Guarded(missing.formatted(table, where(from)), true, subject, CHANGED);
    }
    return new Guarded("UPDATE " + table + "\nSET " + list + where(from), false, subject, CHANGED);
  }

  /** Spells a value that may be NULL. */
  protected final String value(Column column, Value value) {
    return value.isNull() ? "NULL" : literal(column, value.asString());
  }

  private String where(Row row) {
    Table table = row.table();
    StringJoiner all = new StringJoiner("\n  AND ");
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.columns().get(i);
      Value value = row.get(i);
      all.add(
          value.isNull() ? quote(column.name()) + " IS NULL" : matches(column, value.asString()));
    }
    return "\nWHERE " + (table.key().isEmpty() ? oneRow(table.name(), all.toString()) : all);
  }
}

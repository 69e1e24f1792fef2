package com.dbw.jdbc.internal.sql;

import static java.util.stream.Collectors.joining;

import com.dbw.Table;
import com.dbw.internal.text.SqlNames;
import com.dbw.jdbc.internal.sql.Write.Target;
import com.dbw.jdbc.internal.sql.Write.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.merge.MergeUpdate;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.update.Update;
import net.sf.jsqlparser.statement.update.UpdateSet;
import org.jspecify.annotations.Nullable;

/** Parses a write, to find its {@link AffectedRows}. */
final class AffectedRowsParser {

  private AffectedRowsParser() {}

  static AffectedRows of(Verb verb, Target target, SqlTokens tokens) {
    try {
      return switch (verb) {
        case TRUNCATE -> new AffectedRows.Literal();
        case UPDATE -> update((Update) SqlParser.parse(tokens), target, tokens);
        case DELETE -> delete((Delete) SqlParser.parse(tokens), target, tokens);
        case INSERT ->
            isLiteral(tokens)
                ? new AffectedRows.Literal()
                : insert((Insert) SqlParser.parse(tokens), target);
        case MERGE ->
            tokens.outside("using") < 0
                ? mergeByKey(target, tokens)
                : merge((Merge) SqlParser.parse(tokens), target);
      };
    } catch (CannotCaptureException e) {
      return new AffectedRows.Unknown(Objects.requireNonNull(e.getMessage()));
    }
  }

  private static boolean isLiteral(SqlTokens tokens) {
    return tokens.outside("values") >= 0
        && tokens.outside("select") < 0
        && tokens.outside("update") < 0;
  }

  private static AffectedRows update(Update update, Target target, SqlTokens tokens) {
    CannotCaptureException.unless(update.getLimit() == null, "it has a LIMIT");
    List<?> others = update.getFromItem() == null ? List.of() : List.of(update.getFromItem());
    return new AffectedRows.Matched(
        matching(from(target, tokens), others, update.getJoins(), update.getWhere()),
        assigned(update.getUpdateSets()));
  }

  private static AffectedRows delete(Delete delete, Target target, SqlTokens tokens) {
    CannotCaptureException.unless(delete.getLimit() == null, "it has a LIMIT");
    List<?> others = orEmpty(delete.getUsingFromItemList());
    return new AffectedRows.Matched(
        matching(from(target, tokens), others, delete.getJoins(), delete.getWhere()), List.of());
  }

  private static AffectedRows merge(Merge merge, Target target) {
    RowQuery rows =
        matching(from(target), List.of(merge.getFromItem()), null, merge.getOnCondition());
    List<UpdateSet> sets = new ArrayList<>();
    for (Object operation : merge.getOperations()) {
      if (operation instanceof MergeUpdate update) {
        sets.addAll(update.getUpdateSets());
      }
    }
    RowQuery source = RowQuery.of("FROM " + merge.getFromItem());
    return new AffectedRows.Upserted(table -> rows, List.of(), assigned(sets), List.of(source));
  }

  /** The grammar lacks {@code MERGE INTO t KEY (k) VALUES …}, which is an INSERT but for KEY. */
  private static AffectedRows mergeByKey(Target target, SqlTokens tokens) {
    int key = tokens.outside("key");
    int end = key < 0 ? key : tokens.after(key + 1);
    List<String> conflict = new ArrayList<>();
    for (int i = key + 2; i < end; i += 2) {
      conflict.add(Identifiers.unquote(tokens.image(i)));
    }
    String insert =
        tokens.rewrite(i -> i == 0 ? "INSERT" : i >= key && i < end ? "" : tokens.image(i));
    return upsert((Insert) SqlParser.parse(new SqlTokens(insert)), target, conflict, List.of());
  }

  private static AffectedRows insert(Insert insert, Target target) {
    CannotCaptureException.unless(
        insert.getDuplicateAction() == null, "it names no columns for a conflict");
    if (insert.getConflictAction() == null
        || orEmpty(insert.getConflictAction().getUpdateSets()).isEmpty()) {
      return insert.getSelect() == null
          ? new AffectedRows.Literal()
          : new AffectedRows.FromQuery(source(insert));
    }
    List<String> conflict =
        insert.getConflictTarget() == null
            ? List.of()
            : insert.getConflictTarget().getIndexColumnNames();
    CannotCaptureException.unless(
        !orEmpty(conflict).isEmpty(), "it names no columns for a conflict");
    return upsert(
        insert,
        target,
        conflict.stream().map(Identifiers::unquote).toList(),
        assigned(insert.getConflictAction().getUpdateSets()));
  }

  private static AffectedRows upsert(
      Insert insert, Target target, List<String> conflict, List<String> assigned) {
    return new AffectedRows.Upserted(
        table -> conflicting(insert, target, conflict, table),
        conflict,
        assigned,
        insert.getSelect() instanceof Values ? List.of() : List.of(source(insert)));
  }

  private static RowQuery source(Insert insert) {
    return RowQuery.of("FROM (" + insert.getSelect() + ") dbw_source");
  }

  /** Looks for the stored rows that have the new rows' values in the conflict's columns. */
  private static RowQuery conflicting(
      Insert insert, Target target, List<String> conflict, Table table) {
    List<String> stored = table.columnNames();
    List<String> given =
        insert.getColumns() == null ? stored : resolve(names(insert.getColumns().stream()), table);
    List<String> wanted =
        conflict.isEmpty()
            ? table.key().stream().map(stored::get).toList()
            : resolve(conflict, table);
    CannotCaptureException.unless(
        !wanted.isEmpty() && given.containsAll(wanted),
        "it gives no value for a conflict's column");
    String candidates;
    if (insert.getSelect() instanceof Values values) {
      candidates =
          rows(values.getExpressions())
              .map(row -> wanted.stream().map(name -> String.valueOf(row.get(given.indexOf(name)))))
              .map(row -> row.collect(joining(", ", "(", ")")))
              .collect(joining(", "));
    } else {
      candidates =
          "SELECT %s FROM (%s) dbw_source (%s)"
              .formatted(quoted(wanted), insert.getSelect(), quoted(given));
    }
    return RowQuery.of("%s WHERE (%s) IN (%s)".formatted(from(target), quoted(wanted), candidates));
  }

  private static Stream<List<?>> rows(ExpressionList<?> values) {
    return values instanceof ParenthesedExpressionList<?>
        ? Stream.of(values)
        : values.stream().map(row -> row instanceof List<?> list ? list : List.of(row));
  }

  private static RowQuery matching(
      String from, List<?> others, @Nullable List<Join> joins, @Nullable Expression where) {
    String condition = where == null ? "" : " WHERE " + where;
    if (others.isEmpty()) {
      return RowQuery.of(from + condition);
    }
    String sources =
        others.stream().map(String::valueOf).collect(joining(", "))
            + orEmpty(joins).stream()
                .map(join -> (join.isSimple() ? ", " : " ") + join)
                .collect(joining());
    return RowQuery.of(from + " WHERE EXISTS (SELECT 1 FROM " + sources + condition + ")");
  }

  private static String from(Target target, SqlTokens tokens) {
    boolean only = tokens.is(1, "only") || tokens.is(2, "only");
    return only ? "FROM ONLY " + target.sql() + " " + target.alias() : from(target);
  }

  private static String from(Target target) {
    return "FROM " + target.sql() + " " + target.alias();
  }

  private static List<String> assigned(List<UpdateSet> sets) {
    // In SET a.b, the column is b of table a, or field b of column a.
    List<String> names = new ArrayList<>();
    for (UpdateSet set : sets) {
      for (Column column : set.getColumns()) {
        names.add(Identifiers.unquote(column.getColumnName()));
        if (column.getTable() != null && column.getTable().getName() != null) {
          names.add(Identifiers.unquote(column.getTable().getName()));
        }
      }
    }
    return names;
  }

  private static List<String> names(Stream<Column> columns) {
    return columns.map(column -> Identifiers.unquote(column.getColumnName())).toList();
  }

  private static List<String> resolve(List<String> names, Table table) {
    return Identifiers.positions(names, table).stream().map(table.columnNames()::get).toList();
  }

  private static String quoted(List<String> names) {
    return names.stream().map(SqlNames::quote).collect(joining(", "));
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}

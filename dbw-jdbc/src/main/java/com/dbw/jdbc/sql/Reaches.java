package com.dbw.jdbc.sql;

import static java.util.stream.Collectors.joining;

import com.dbw.Table;
import com.dbw.jdbc.sql.Write.Target;
import com.dbw.jdbc.sql.Write.Verb;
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

/** Parses a write, to find its {@link Reach}. */
final class Reaches {

  private Reaches() {}

  static Reach of(Verb verb, Target target, Tokens tokens) {
    try {
      return switch (verb) {
        case TRUNCATE -> new Reach.Spelled();
        case UPDATE -> update((Update) Grammar.parse(tokens), target, tokens);
        case DELETE -> delete((Delete) Grammar.parse(tokens), target, tokens);
        case INSERT ->
            isSpelled(tokens)
                ? new Reach.Spelled()
                : insert((Insert) Grammar.parse(tokens), target);
        case MERGE ->
            tokens.outside("using") < 0
                ? mergeByKey(target, tokens)
                : merge((Merge) Grammar.parse(tokens), target);
      };
    } catch (Unsure e) {
      return new Reach.Unknown(Objects.requireNonNull(e.getMessage()));
    }
  }

  private static boolean isSpelled(Tokens tokens) {
    return tokens.outside("values") >= 0
        && tokens.outside("select") < 0
        && tokens.outside("update") < 0;
  }

  private static Reach update(Update update, Target target, Tokens tokens) {
    Unsure.unless(update.getLimit() == null, "it has a LIMIT");
    List<?> others = update.getFromItem() == null ? List.of() : List.of(update.getFromItem());
    return new Reach.Matched(
        matching(from(target, tokens), others, update.getJoins(), update.getWhere()),
        assigned(update.getUpdateSets()));
  }

  private static Reach delete(Delete delete, Target target, Tokens tokens) {
    Unsure.unless(delete.getLimit() == null, "it has a LIMIT");
    List<?> others = orEmpty(delete.getUsingFromItemList());
    return new Reach.Matched(
        matching(from(target, tokens), others, delete.getJoins(), delete.getWhere()), List.of());
  }

  private static Reach merge(Merge merge, Target target) {
    Lookup rows =
        matching(from(target), List.of(merge.getFromItem()), null, merge.getOnCondition());
    List<UpdateSet> sets = new ArrayList<>();
    for (Object operation : merge.getOperations()) {
      if (operation instanceof MergeUpdate update) {
        sets.addAll(update.getUpdateSets());
      }
    }
    Lookup source = Lookup.of("FROM " + merge.getFromItem());
    return new Reach.Upserted(table -> rows, List.of(), assigned(sets), List.of(source));
  }

  /** The grammar lacks {@code MERGE INTO t KEY (k) VALUES …}, which is an INSERT but for KEY. */
  private static Reach mergeByKey(Target target, Tokens tokens) {
    int key = tokens.outside("key");
    int end = key < 0 ? key : tokens.after(key + 1);
    List<String> conflict = new ArrayList<>();
    for (int i = key + 2; i < end; i += 2) {
      conflict.add(Identifiers.unquote(tokens.image(i)));
    }
    String insert =
        tokens.rewrite(i -> i == 0 ? "INSERT" : i >= key && i < end ? "" : tokens.image(i));
    return upsert((Insert) Grammar.parse(new Tokens(insert)), target, conflict, List.of());
  }

  private static Reach insert(Insert insert, Target target) {
    Unsure.unless(insert.getDuplicateAction() == null, "it names no columns for a conflict");
    if (insert.getConflictAction() == null
        || orEmpty(insert.getConflictAction().getUpdateSets()).isEmpty()) {
      return insert.getSelect() == null ? new Reach.Spelled() : new Reach.Selected(source(insert));
    }
    List<String> conflict =
        insert.getConflictTarget() == null
            ? List.of()
            : insert.getConflictTarget().getIndexColumnNames();
    Unsure.unless(!orEmpty(conflict).isEmpty(), "it names no columns for a conflict");
    return upsert(
        insert,
        target,
        conflict.stream().map(Identifiers::unquote).toList(),
        assigned(insert.getConflictAction().getUpdateSets()));
  }

  private static Reach upsert(
      Insert insert, Target target, List<String> conflict, List<String> assigned) {
    return new Reach.Upserted(
        table -> conflicting(insert, target, conflict, table),
        conflict,
        assigned,
        insert.getSelect() instanceof Values ? List.of() : List.of(source(insert)));
  }

  private static Lookup source(Insert insert) {
    return Lookup.of("FROM (" + insert.getSelect() + ") dbw_source");
  }

  /** Looks for the stored rows that have the new rows' values in the conflict's columns. */
  private static Lookup conflicting(
      Insert insert, Target target, List<String> conflict, Table table) {
    List<String> stored = table.columnNames();
    List<String> given =
        insert.getColumns() == null ? stored : resolve(names(insert.getColumns().stream()), table);
    List<String> wanted =
        conflict.isEmpty()
            ? table.key().stream().map(stored::get).toList()
            : resolve(conflict, table);
    Unsure.unless(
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
    return Lookup.of("%s WHERE (%s) IN (%s)".formatted(from(target), quoted(wanted), candidates));
  }

  private static Stream<List<?>> rows(ExpressionList<?> values) {
    return values instanceof ParenthesedExpressionList<?>
        ? Stream.of(values)
        : values.stream().map(row -> row instanceof List<?> list ? list : List.of(row));
  }

  private static Lookup matching(
      String from, List<?> others, @Nullable List<Join> joins, @Nullable Expression where) {
    String condition = where == null ? "" : " WHERE " + where;
    if (others.isEmpty()) {
      return Lookup.of(from + condition);
    }
    String sources =
        others.stream().map(String::valueOf).collect(joining(", "))
            + orEmpty(joins).stream()
                .map(join -> (join.isSimple() ? ", " : " ") + join)
                .collect(joining());
    return Lookup.of(from + " WHERE EXISTS (SELECT 1 FROM " + sources + condition + ")");
  }

  private static String from(Target target, Tokens tokens) {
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
    return names.stream().map(Identifiers::quote).collect(joining(", "));
  }

  private static <T> List<T> orEmpty(@Nullable List<T> list) {
    return list == null ? List.of() : list;
  }
}

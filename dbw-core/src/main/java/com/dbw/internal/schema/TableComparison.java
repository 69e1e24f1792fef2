package com.dbw.internal.schema;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.TableDefinition.Part;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The one comparison of a table's definitions before and after a change, for every source. */
public final class TableComparison {
  private static final String MASKED = "***";
  private static final int LONGEST_EXPRESSION = 200;

  private final SchemaChange change;
  private final boolean masksValues;
  private final List<String> clauses = new ArrayList<>();

  /** In the order of {@link Cause}, whose last is the one that bears most on the table's rows. */
  private final EnumSet<Cause> causes = EnumSet.noneOf(Cause.class);

  /** With {@code masksValues}, the notice has no default or expression, which may hold a value. */
  public TableComparison(SchemaChange change, boolean masksValues) {
    this.change = change;
    this.masksValues = masksValues;
    TableDefinition before = change.before();
    TableDefinition after = change.after();
    if (after == null) {
      add(Cause.TABLE_DROPPED, "dropped table");
    } else if (before == null) {
      created(after);
    } else if (!before.id().equals(after.id())) {
      add(Cause.TABLE_REMADE, "dropped, and now created again");
      compare(withoutIds(before), withoutIds(after));
    } else {
      compare(before, after);
    }
  }

  /** Returns the notice, unless nothing differs. */
  public Optional<Notice> notice(Database database, Instant at) {
    if (clauses.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new Notice(
            database,
            at,
            Notice.Kind.SCHEMA,
            causes.stream().reduce((first, second) -> second).orElseThrow(),
            change.latest().name(),
            change.latest().name() + ": " + String.join("; ", clauses),
            masksValues ? withMaskedValues(change) : change));
  }

  /** Tells whether the table was dropped, or made anew as it was, so that its name says it all. */
  boolean hasNoDetails() {
    return clauses.size() == 1
        && (causes.contains(Cause.TABLE_DROPPED) || causes.contains(Cause.TABLE_REMADE));
  }

  private void created(TableDefinition table) {
    if (table.partitionOf() != null) {
      add(Cause.TABLE_CREATED, "created as a partition of " + table.partitionOf());
    } else if (table.columns() == null) {
      add(Cause.TABLE_CREATED, "created table");
    } else {
      StringJoiner columns = new StringJoiner(", ", "created table (", ")");
      table.columns().forEach(column -> columns.add(describe(column, " ")));
      add(Cause.TABLE_CREATED, columns.toString());
    }
    for (Part part : requireNonNullElse(table.constraints(), List.<Part>of())) {
      clauses.add("constraint " + describe(part));
    }
    for (Part part : requireNonNullElse(table.indexes(), List.<Part>of())) {
      clauses.add("index " + describe(part));
    }
  }

  private void compare(TableDefinition before, TableDefinition after) {
    if (!before.name().equals(after.name())) {
      add(Cause.TABLE_RENAMED, "renamed from " + before.name());
    }
    if (before.partitionOf() == null && after.partitionOf() != null) {
      add(Cause.DEFINITION_CHANGED, "attached as a partition of " + after.partitionOf());
    } else if (before.partitionOf() != null && after.partitionOf() == null) {
      add(Cause.DEFINITION_CHANGED, "detached from " + before.partitionOf());
    }
    // A partition's columns change with those of its partitioned table, whose notice tells it.
    boolean partition = before.partitionOf() != null && after.partitionOf() != null;
    if (!partition && before.columns() != null && after.columns() != null) {
      Matching.pair(
          before.columns(),
          after.columns(),
          column -> column.id() == 0 ? "" : String.valueOf(column.id()),
          ColumnDefinition::name,
          this::compareColumn);
    }
    compareParts("constraint", before.constraints(), after.constraints());
    compareParts("index", before.indexes(), after.indexes());
  }

  private void compareColumn(@Nullable ColumnDefinition before, @Nullable ColumnDefinition after) {
    boolean replaced =
        before != null && after != null && before.id() != after.id() && hasIds(before, after);
    if (before != null && (after == null || replaced)) {
      add(Cause.COLUMNS_CHANGED, "dropped column " + before.name());
    }
    if (after != null && (before == null || replaced)) {
      add(Cause.COLUMNS_CHANGED, "added column " + describe(after, ", "));
    }
    if (before == null || after == null || replaced) {
      return;
    }
    String column = "column " + after.name();
    if (!before.name().equals(after.name())) {
      add(Cause.COLUMNS_CHANGED, "renamed column " + before.name() + " to " + after.name());
    }
    boolean converted = change.converted().contains(after.name());
    if (!before.type().equals(after.type())) {
      String types = column + " from " + before.type() + " to " + after.type();
      if (converted || !bareType(before).equals(bareType(after))) {
        add(Cause.COLUMN_CONVERTED, "converted " + types);
      } else {
        add(Cause.DEFINITION_CHANGED, "changed " + types);
      }
    } else if (converted) {
      add(Cause.COLUMN_CONVERTED, "converted the values of " + column + " " + after.type());
    }
    if (differ(before.notNull(), after.notNull())) {
      boolean notNull = Boolean.TRUE.equals(after.notNull());
      add(Cause.DEFINITION_CHANGED, column + (notNull ? " is now not null" : " may now be null"));
    }
    if (differ(before.defaultClause(), after.defaultClause())) {
      add(
          Cause.DEFINITION_CHANGED,
          "%s now has %s (had %s)".formatted(column, defaultOf(after), defaultOf(before)));
    }
  }

  /** Without a length, a precision or a collation, which can change while every value stays. */
  private static String bareType(ColumnDefinition column) {
    return column.type().replaceAll("\\(.*?\\)| collate .*", "");
  }

  private static boolean hasIds(ColumnDefinition one, ColumnDefinition other) {
    return one.id() != 0 && other.id() != 0;
  }

  private void compareParts(String noun, @Nullable List<Part> before, @Nullable List<Part> after) {
    if (before != null && after != null) {
      Matching.pair(before, after, Part::id, Part::name, (old, now) -> comparePart(noun, old, now));
    }
  }

  private void comparePart(String noun, @Nullable Part before, @Nullable Part after) {
    if (after == null) {
      add(Cause.DEFINITION_CHANGED, "dropped " + noun + " " + requireNonNull(before).name());
    } else if (before == null) {
      add(Cause.DEFINITION_CHANGED, "added " + noun + " " + describe(after));
    } else if (!before.name().equals(after.name())) {
      add(
          Cause.DEFINITION_CHANGED,
          "renamed " + noun + " " + before.name() + " to " + after.name());
    } else if ((after.id().isEmpty() || !after.id().equals(before.id()))
        && !after.definition().equals(before.definition())) {
      add(
          Cause.DEFINITION_CHANGED,
          "changed " + noun + " " + after.name() + " to " + definitionOf(after));
    }
  }

  private static boolean differ(@Nullable Object before, @Nullable Object after) {
    return before != null && after != null && !Objects.equals(before, after);
  }

  private void add(Cause cause, String clause) {
    causes.add(cause);
    clauses.add(clause);
  }

  private String describe(ColumnDefinition column, String separator) {
    String text = column.name() + " " + column.type();
    if (Boolean.TRUE.equals(column.notNull())) {
      text += separator + "not null";
    }
    return hasDefault(column) ? text + separator + defaultOf(column) : text;
  }

  private String describe(Part part) {
    return (part.name() + " " + definitionOf(part)).strip();
  }

  private String defaultOf(ColumnDefinition column) {
    ColumnDefinition shown = masksValues ? masked(column) : column;
    return hasDefault(shown) ? oneLine(requireNonNull(shown.defaultClause())) : "no default";
  }

  private String definitionOf(Part part) {
    return oneLine((masksValues ? masked(part) : part).definition());
  }

  private static boolean hasDefault(ColumnDefinition column) {
    return column.defaultClause() != null && !column.defaultClause().isEmpty();
  }

  private static String oneLine(String expression) {
    boolean cut = expression.codePointCount(0, expression.length()) > LONGEST_EXPRESSION;
    String start =
        cut
            ? expression.substring(0, expression.offsetByCodePoints(0, LONGEST_EXPRESSION)) + "…"
            : expression;
    return start.replaceAll("\\s*\\R\\s*", " ");
  }

  private static SchemaChange withMaskedValues(SchemaChange change) {
    return new SchemaChange(masked(change.before()), masked(change.after()), change.converted());
  }

  private static @Nullable TableDefinition masked(@Nullable TableDefinition table) {
    return table == null ? null : map(table, TableComparison::masked, TableComparison::masked);
  }

  private static ColumnDefinition masked(ColumnDefinition column) {
    return hasDefault(column)
        ? new ColumnDefinition(
            column.id(), column.name(), column.type(), column.notNull(), "default " + MASKED)
        : column;
  }

  private static Part masked(Part part) {
    return part.mayHoldValues() ? new Part(part.id(), part.name(), MASKED, true) : part;
  }

  /** A table made anew numbers its columns anew, so only names can be compared. */
  private static TableDefinition withoutIds(TableDefinition table) {
    return map(
        table,
        each ->
            new ColumnDefinition(0, each.name(), each.type(), each.notNull(), each.defaultClause()),
        each -> new Part("", each.name(), each.definition(), each.mayHoldValues()));
  }

  private static TableDefinition map(
      TableDefinition table, UnaryOperator<ColumnDefinition> columns, UnaryOperator<Part> parts) {
    return new TableDefinition(
        table.id(),
        table.name(),
        table.partitionOf(),
        map(table.columns(), columns),
        map(table.constraints(), parts),
        map(table.indexes(), parts));
  }

  private static <T> @Nullable List<T> map(@Nullable List<T> items, UnaryOperator<T> function) {
    return items == null ? null : items.stream().map(function).toList();
  }
}

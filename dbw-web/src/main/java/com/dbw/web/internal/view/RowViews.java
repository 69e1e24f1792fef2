package com.dbw.web.internal.view;

import static java.util.stream.Collectors.joining;

import com.dbw.Column;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.render.Labels;
import com.dbw.render.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns operations into cards, and runs of like operations into grids. */
public final class RowViews {
  /** Up to this many unchanged columns show beside an update. More are folded. */
  private static final int MOST_OPEN = 8;

  /** A grid of updates has some unchanged columns, by which a reader knows the rows. */
  private static final int CONTEXT_COLUMNS = 2;

  private static final int KEY_WIDTH = 60;
  private static final int STATEMENT_WIDTH = 600;

  private final Links links;
  private final Detail detail;
  private final String idPrefix;

  /** A statement, if it is known, and the rows that it changed. */
  public record Statement(@Nullable FieldView sql, List<Run> runs) {}

  /** One operation as a card, or several of one table and kind as a grid. */
  record Run(
      String kind,
      String table,
      String caption,
      @Nullable String href,
      String numbers,
      @Nullable String numbersHref,
      @Nullable String undoHref,
      @Nullable String note,
      @Nullable Card card,
      @Nullable Grid grid) {}

  /** One row: its changed columns, and the others. */
  public record Card(List<FieldView> changes, List<FieldView> others, @Nullable String folded) {
    boolean hasOthers() {
      return !others.isEmpty();
    }
  }

  /** Rows under the names of their columns. */
  public record Grid(List<Heading> headings, List<Line> lines) {}

  record Heading(String name, String type, boolean number) {}

  /**
   * A row of a grid.
   *
   * @param state a kind of operation, or empty
   */
  public record Line(String state, String label, @Nullable String href, List<FieldView> cells) {}

  /**
   * Makes views.
   *
   * @param idPrefix keeps ids apart where a page has the same number twice
   */
  public RowViews(Links links, Detail detail, String idPrefix) {
    this.links = links;
    this.detail = detail;
    this.idPrefix = idPrefix;
  }

  /** Groups operations by statement, and then by table and kind, in their order. */
  public List<Statement> statements(List<Operation> operations) {
    List<Statement> statements = new ArrayList<>();
    for (List<Operation> ofStatement :
        runs(operations, (a, b) -> Objects.equals(a.query(), b.query()))) {
      List<Run> runs = runs(ofStatement, RowViews::isAlike).stream().map(this::run).toList();
      statements.add(new Statement(sql(ofStatement.get(0)), runs));
    }
    return statements;
  }

  /** Returns the card of a row as it is, with ids that start with a name. */
  public Card card(Row row, String id, @Nullable String wholeHref) {
    return card(row, row, new FieldView.Context(id, false, detail, links, wholeHref));
  }

  /** Returns a line with every column of a row, and its changes from another state. */
  public Line line(
      String state, String label, Row old, Row now, String id, @Nullable String wholeHref) {
    FieldView.Context context = new FieldView.Context(id, true, detail, links, wholeHref);
    return new Line(
        state,
        label,
        links.row(old),
        positions(now.table()).mapToObj(i -> context.field(old, now, i)).toList());
  }

  /** Returns a grid of lines that have every column of a table. */
  public static Grid grid(Table table, List<Line> lines) {
    return new Grid(table.columns().stream().map(RowViews::heading).toList(), lines);
  }

  /** Returns a row's key, such as {@code id = 7}; empty if it has none. */
  public static String key(Row row) {
    return row.key().entrySet().stream()
        .map(part -> TerminalText.escape(part.getKey() + " = " + brief(part.getValue())))
        .collect(joining(", "));
  }

  private static String brief(Value value) {
    ValueView view = ValueView.of(value, Column.Kind.TEXT, KEY_WIDTH, Detail.EXCERPT);
    return view.marker() != null
        ? "(" + view.marker() + ")"
        : view.spans().stream().map(Excerpt.Span::text).collect(joining());
  }

  private @Nullable FieldView sql(Operation operation) {
    String query = operation.query();
    if (query == null || query.isBlank()) {
      return null;
    }
    String text = query.strip().replace("\r\n", "\n");
    ValueView value = ValueView.of(new Value.Text(text), Column.Kind.TEXT, STATEMENT_WIDTH, detail);
    return new FieldView(
        idPrefix + operation.no() + "-sql",
        "",
        "",
        false,
        false,
        null,
        value,
        null,
        value.cut() ? Numbers.count(text.length(), "character") : null,
        value.embedded(),
        links.operation(operation, Detail.WHOLE));
  }

  private Run run(List<Operation> operations) {
    Operation first = operations.get(0);
    Operation last = operations.get(operations.size() - 1);
    Row row = first.row();
    boolean single = operations.size() == 1;
    return new Run(
        first.kind().name().toLowerCase(Locale.ROOT),
        Labels.of(first.table().name()),
        row == null ? "" : single ? key(row) : Numbers.count(operations.size(), "row"),
        row != null && single ? links.row(row) : null,
        Numbers.span(Math.min(first.no(), last.no()), Math.max(first.no(), last.no())),
        single ? links.operation(first, Detail.EXCERPT) : null,
        single ? links.undo(first) : null,
        note(first),
        row != null && single ? card(old(first), row, context(first, false)) : null,
        single ? null : grid(operations));
  }

  private static @Nullable String note(Operation operation) {
    TableName parent = operation.table().partitionOf();
    if (operation.kind() == Operation.Kind.TRUNCATE) {
      return parent == null
          ? "All rows were removed."
          : "All rows of this partition of " + Labels.of(parent) + " were removed.";
    } else if (operation.row() == null) {
      return "The rows that a truncate removed come back.";
    } else if (operation.found()) {
      return "Found: the table held this when dbw began to watch it.";
    }
    return null;
  }

  private Card card(Row old, Row now, FieldView.Context context) {
    List<FieldView> fields =
        positions(now.table()).mapToObj(i -> context.field(old, now, i)).toList();
    List<FieldView> changes = fields.stream().filter(FieldView::changed).toList();
    List<FieldView> others = fields.stream().filter(field -> !field.changed()).toList();
    boolean folds = !changes.isEmpty() && others.size() > MOST_OPEN;
    return new Card(changes, others, folds ? Numbers.count(others.size(), "other column") : null);
  }

  private Grid grid(List<Operation> operations) {
    Table table = operations.get(0).table();
    List<Integer> shown = columnsOf(operations);
    List<Line> lines = new ArrayList<>();
    for (Operation operation : operations) {
      Row row = Objects.requireNonNull(operation.row());
      FieldView.Context context = context(operation, true);
      lines.add(
          new Line(
              operation.kind().name().toLowerCase(Locale.ROOT),
              Long.toString(operation.no()),
              links.operation(operation, Detail.EXCERPT),
              shown.stream().map(i -> context.field(old(operation), row, i)).toList()));
    }
    return new Grid(
        shown.stream().map(table.columns()::get).map(RowViews::heading).toList(), lines);
  }

  /** Of updates in a table with a key: that, the changed columns, and the first few others. */
  private static List<Integer> columnsOf(List<Operation> operations) {
    Operation first = operations.get(0);
    List<Integer> key = first.table().key();
    boolean all = first.kind() != Operation.Kind.UPDATE || key.isEmpty();
    List<Integer> shown = new ArrayList<>();
    int context = 0;
    for (int position : positions(first.table()).toArray()) {
      if (all
          || key.contains(position)
          || operations.stream().anyMatch(o -> o.isChanged(position) || o.isUnknown(position))
          || context++ < CONTEXT_COLUMNS) {
        shown.add(position);
      }
    }
    return shown;
  }

  private FieldView.Context context(Operation operation, boolean inGrid) {
    return new FieldView.Context(
        idPrefix + operation.no(), inGrid, detail, links, links.operation(operation, Detail.WHOLE));
  }

  private static Row old(Operation operation) {
    return Objects.requireNonNull(
        operation.before() != null ? operation.before() : operation.after());
  }

  private static Heading heading(Column column) {
    return new Heading(
        TerminalText.escape(column.name()),
        TerminalText.escape(column.type()),
        column.kind() == Column.Kind.NUMBER);
  }

  private static IntStream positions(Table table) {
    return IntStream.range(0, table.columns().size());
  }

  private static boolean isAlike(Operation a, Operation b) {
    return a.kind() == b.kind()
        && a.row() != null
        && b.row() != null
        && a.found() == b.found()
        && a.table().equals(b.table());
  }

  /** Splits a list wherever two neighbours do not belong together. */
  private static List<List<Operation>> runs(
      List<Operation> operations, BiPredicate<Operation, Operation> together) {
    List<List<Operation>> runs = new ArrayList<>();
    for (int start = 0, end = 1; end <= operations.size(); end++) {
      if (end == operations.size() || !together.test(operations.get(start), operations.get(end))) {
        runs.add(operations.subList(start, end));
        start = end;
      }
    }
    return runs;
  }
}

package com.dbw.internal.pipeline;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.schema.NoticeMerger;
import com.dbw.internal.schema.TableComparison;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies a {@link View} to one source's events. Not thread-safe. */
public final class EventFilter {
  private static final int MOST_CACHED = 10_000;

  private final List<Part> parts;
  private final IdentityHashMap<Table, TableView> tableViews = new IdentityHashMap<>();
  private final Set<String> warned = new HashSet<>();
  private final List<Notice> warnings = new ArrayList<>();

  /** A view, and the tables and operations to which it applies. {@link #or} joins several. */
  private record Part(
      View view, ColumnRules rules, Predicate<Table> tables, Predicate<Operation> operations) {}

  /** Makes a filter for a view that lists every name to hide. It follows no rename. */
  public EventFilter(View view, Predicate<Table> tables) {
    this(view, ColumnRules.byName(view), tables, operation -> true);
  }

  /**
   * Makes a filter that shows the tables which pass a test.
   *
   * @param rules say what the view's lists of columns mean for each table
   * @param selected a test that operations must pass, beside the view's filter
   */
  public EventFilter(
      View view, ColumnRules rules, Predicate<Table> tables, Predicate<Operation> selected) {
    this(List.of(new Part(view, rules, tables, selected)));
  }

  private EventFilter(List<Part> parts) {
    this.parts = parts;
  }

  /** Returns a filter that leaves to another the tables which this one does not show. */
  public EventFilter or(EventFilter other) {
    return new EventFilter(Stream.concat(parts.stream(), other.parts.stream()).toList());
  }

  /** Returns what operations are filtered by, apart from their tables. All parts share it. */
  public Filter criteria() {
    return parts.get(0).view.filter();
  }

  /** Tells whether any operation of a table can pass. */
  public boolean showsTable(Table table) {
    return parts.stream().anyMatch(part -> part.tables.test(table));
  }

  /**
   * Like {@link #showsTable}, but false if the filter asks for a masked column. A search must not
   * look at that: whether dbw then reads the table would tell if a guess was right.
   */
  public boolean maySearch(Table table) {
    Optional<Part> shown = parts.stream().filter(part -> part.tables.test(table)).findFirst();
    return shown.isPresent()
        && criteria().row().keySet().stream()
            .map(name -> Filter.columnOrRootOf(table, name))
            .noneMatch(position -> position >= 0 && shown.get().rules.masked(table).get(position));
  }

  /** Tells whether an operation like this one is left out if it changed only ignored columns. */
  public boolean mayHide(Operation operation) {
    return operation.kind() == Operation.Kind.UPDATE
        && viewOf(operation).kept.cardinality() < operation.table().columns().size();
  }

  /** Returns the events as they are to be shown. */
  public List<Event> apply(List<Event> events) {
    List<Event> shown = new ArrayList<>(events.size());
    boolean hasSchemaChanges = false;
    for (Event event : events) {
      hasSchemaChanges |= event instanceof Notice notice && notice.change() != null;
      Event result =
          event instanceof Operation operation ? apply(operation) : apply((Notice) event);
      if (result != null) {
        shown.add(result);
      }
    }
    shown.addAll(0, warnings);
    warnings.clear();
    // An undo, which is what asks for whole rows, needs each table's own notice.
    return hasSchemaChanges && !parts.get(0).view.wholeRows() ? NoticeMerger.merge(shown) : shown;
  }

  /** Returns a notice as it is to be shown, or null if it is not. */
  public @Nullable Notice apply(Notice notice) {
    if (notice.change() != null) {
      return apply(notice, notice.change());
    }
    TableName name = notice.table();
    return name == null || parts.stream().anyMatch(part -> passes(name, part.tables))
        ? notice
        : null;
  }

  /**
   * Masks a schema change of a table with a masked column: a default or a check may hold its
   * values.
   */
  private @Nullable Notice apply(Notice notice, SchemaChange change) {
    List<Table> tables = change.tables();
    for (Part part : parts) {
      if (tables.stream().anyMatch(part.tables)) {
        return tables.stream().allMatch(table -> part.rules.masked(table).isEmpty())
            ? notice
            : new TableComparison(change, true)
                .notice(notice.database(), notice.at())
                .map(rewritten -> rewritten.as(notice.kind()))
                .orElse(notice);
      }
    }
    return null;
  }

  /** Applies a test of tables to one of which only the name is known. */
  public static boolean passes(TableName name, Predicate<Table> tables) {
    return tables.test(new Table("", name, List.of(), List.of()));
  }

  /** Returns an operation as it is to be shown, or null if it is not. */
  public @Nullable Operation apply(Operation operation) {
    TableView tableView = viewOf(operation);
    return tableView.operations.test(operation) ? tableView.apply(operation) : null;
  }

  private TableView viewOf(Operation operation) {
    if (tableViews.size() > MOST_CACHED) {
      tableViews.clear();
    }
    TableView tableView = tableViews.get(operation.table());
    if (tableView == null) {
      tableView = new TableView(operation.table(), operation.transaction().database());
      tableViews.put(operation.table(), tableView);
    }
    return tableView;
  }

  /** What the view means for one layout of a table. */
  private final class TableView {
    private final Table table;
    private final View view;
    private final Predicate<Operation> operations;
    private final BitSet key = new BitSet();
    private final BitSet kept = new BitSet();
    private final BitSet masked = new BitSet();
    private final boolean showsAll;
    private final Map<BitSet, Table> projections = new HashMap<>();

    TableView(Table table, Database database) {
      this.table = table;
      Part shown = parts.stream().filter(part -> part.tables.test(table)).findFirst().orElse(null);
      this.view = shown == null ? View.ALL : shown.view;
      this.operations =
          shown == null ? operation -> false : filterOf(shown, database).and(shown.operations);
      kept.set(0, table.columns().size());
      if (shown != null && !view.wholeRows()) {
        kept.andNot(shown.rules.ignored(table));
        masked.or(shown.rules.masked(table));
        for (String warning : shown.rules.warnings(table)) {
          warn(database, warning);
        }
      }
      table.key().forEach(key::set);
      kept.or(key);
      this.showsAll =
          masked.isEmpty() && kept.cardinality() == table.columns().size() && !narrowsUpdates();
    }

    /** A match would give a masked value away, also in a view of whole rows. */
    private Predicate<Operation> filterOf(Part part, Database database) {
      Filter filter = part.view.filter();
      BitSet hidden = filter.testsValues() ? part.rules.masked(table) : new BitSet();
      for (String name : filter.row().keySet()) {
        int position = Filter.columnOrRootOf(table, name);
        if (position >= 0 && hidden.get(position)) {
          warn(
              database,
              "%s.%s is masked, so no row matches by it. Filter by another column."
                  .formatted(table.name(), table.columns().get(position).name()));
        }
      }
      return filter.on(table, hidden);
    }

    private void warn(Database database, String warning) {
      if (warned.add(warning)) {
        warnings.add(Notice.now(database, Notice.Cause.NOT_APPLIED, table.name(), warning));
      }
    }

    private boolean narrowsUpdates() {
      return view.changedOnly() && !view.wholeRows();
    }

    @Nullable Operation apply(Operation operation) {
      if (showsAll && (operation.query() == null || view.showsQuery())) {
        return operation;
      }
      BitSet columns = kept;
      if (operation.kind() == Operation.Kind.UPDATE) {
        BitSet touched = new BitSet();
        for (int i = 0; i < table.columns().size(); i++) {
          touched.set(i, operation.isChanged(i) || operation.isUnknown(i));
        }
        if (!touched.isEmpty() && !touched.intersects(kept)) {
          return null;
        }
        if (narrowsUpdates()) {
          touched.or(key);
          touched.and(kept);
          columns = touched;
        }
      }
      if (projections.size() > MOST_CACHED) {
        projections.clear();
      }
      Table projection = projections.computeIfAbsent(columns, this::project);
      return new Operation(
          operation.no(),
          operation.transaction(),
          operation.at(),
          operation.kind(),
          projection,
          project(operation, operation.before(), projection, columns, Value.Absent.MASKED),
          project(operation, operation.after(), projection, columns, Value.Absent.MASKED_CHANGED),
          view.showsQuery() ? operation.query() : null,
          operation.found());
    }

    private Table project(BitSet columns) {
      return new Table(
          table.id(),
          table.name(),
          columns.stream().mapToObj(table.columns()::get).toList(),
          table.key().stream().map(position -> columns.get(0, position).cardinality()).toList(),
          table.partitionOf());
    }

    private @Nullable Row project(
        Operation operation, @Nullable Row row, Table projection, BitSet columns, Value ifChanged) {
      if (row == null) {
        return null;
      }
      List<Value> values = new ArrayList<>(projection.columns().size());
      for (int i = columns.nextSetBit(0); i >= 0; i = columns.nextSetBit(i + 1)) {
        if (!masked.get(i) || row.get(i).isUnknown()) {
          values.add(row.get(i));
        } else {
          values.add(operation.isChanged(i) ? ifChanged : Value.Absent.MASKED);
        }
      }
      return new Row(projection, values);
    }
  }
}

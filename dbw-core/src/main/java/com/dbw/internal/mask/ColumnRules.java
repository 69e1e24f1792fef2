package com.dbw.internal.mask;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import com.dbw.internal.mask.KnownColumns.NearMiss;
import com.dbw.internal.text.Glob;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Decides which columns of one database's tables are masked, and which are ignored. Thread-safe.
 *
 * <p>A doubtful column is masked, since showing it could leak a secret. It is not ignored, since
 * that would lose its changes.
 */
public final class ColumnRules {
  private final ColumnList masks;
  private final ColumnList ignored;
  private final View view;
  private final LayoutHistory history;
  private final BiPredicate<TableName, String> isMasked;
  private final BiPredicate<TableName, String> isIgnored;
  private final List<MaskTypos> typos;
  private final BiPredicate<String, TableLayout> isSuspect;

  private ColumnRules(
      View view, LayoutHistory history, BiPredicate<String, TableLayout> isSuspect) {
    this.view = view;
    this.masks = view.mask();
    this.ignored = view.ignore();
    this.history = history;
    this.isMasked = masks.matcher();
    this.isIgnored = ignored.matcher();
    this.typos = masks.entries().stream().map(MaskTypos::new).toList();
    this.isSuspect = isSuspect;
  }

  /**
   * For a source whose history has the database's tables, and may get more. A mask that matches no
   * column in it is taken to be mistyped.
   */
  public static ColumnRules of(View view, LayoutHistory history) {
    return new ColumnRules(view, history, (mask, layout) -> !history.columns().has(mask));
  }

  /** For a source whose view already lists every name to hide: a query, or a mined log. */
  public static ColumnRules byName(View view) {
    return new ColumnRules(view, new LayoutHistory(), (mask, layout) -> false);
  }

  /**
   * For a source that meets each table only when it is written to, and so cannot refuse a mask at
   * the start. A mask without a wildcard may be mistyped for any table that lacks its column.
   */
  public static ColumnRules ofUnchecked(View view) {
    return ofUnchecked(view, new LayoutHistory());
  }

  /** Like {@link #ofUnchecked(View)}, with a history to which the source adds related tables. */
  public static ColumnRules ofUnchecked(View view, LayoutHistory history) {
    return new ColumnRules(
        view,
        history,
        (mask, layout) -> !(Glob.isGlob(mask) ? history.columns() : columnsOf(layout)).has(mask));
  }

  /**
   * Returns masks that go by name alone, for a source that has no table ids: the given ones, and
   * one for each other name that a masked column has had in a history.
   */
  static ColumnList underAllNames(ColumnList masks, LayoutHistory history) {
    ColumnRules rules =
        new ColumnRules(View.ALL.and(ColumnList.NONE, masks), history, (mask, layout) -> false);
    List<String> more = new ArrayList<>();
    for (TableLayout layout : history.all()) {
      BitSet positions = rules.follow(layout, rules.isMasked);
      boolean whole = positions.cardinality() == layout.columns().size();
      for (String column : positions.stream().mapToObj(layout.columns()::get).toList()) {
        if (!rules.isMasked.test(layout.name(), column)) {
          more.add(layout.name().name() + "." + (whole ? "*" : column));
        }
      }
    }
    return masks.and(new ColumnList(more));
  }

  /** Returns the names that some masked columns of a table may have in its next layout. */
  public static List<String> carryOver(Set<String> masked, Table before, Table after) {
    LayoutHistory history = new LayoutHistory();
    history.add(before);
    history.add(after);
    return of(View.ALL, history)
        .follow(TableLayout.of(after), (table, column) -> masked.contains(column))
        .stream()
        .mapToObj(after.columnNames()::get)
        .toList();
  }

  /** Returns the positions of a table's masked columns. */
  public BitSet masked(Table table) {
    BitSet positions = view.masksSecrets() ? SecretNames.in(table, view.unmask()) : new BitSet();
    if (masks.isEmpty()) {
      return positions;
    }
    BiPredicate<TableName, String> test = isMasked;
    for (NearMiss miss : nearMisses(table)) {
      test = test.or((name, column) -> column.equals(miss.column()));
    }
    TableLayout own = TableLayout.of(table);
    positions.or(follow(own, test));
    // A table that is made after its parent's column was renamed has never had the masked name.
    for (TableLayout related : history.ofRelatedTables(own)) {
      follow(related, test).stream()
          .map(position -> own.columns().indexOf(related.columns().get(position)))
          .filter(position -> position >= 0)
          .forEach(positions::set);
    }
    positions.or(
        positions(table.columnNames(), Set.of(table.name()), isMasked)); // a partition's own name
    return positions;
  }

  /** Tells whether a mask names a column as it is called now. */
  public boolean namesMasked(TableName table, String column) {
    return isMasked.test(table, column);
  }

  /** Returns a sentence for each column of a table that is masked only by a likely typo. */
  public List<String> warnings(Table table) {
    return masks.isEmpty()
        ? List.of()
        : nearMisses(table).stream().map(NearMiss::warning).distinct().toList();
  }

  /** Returns the positions of a table's ignored columns. */
  public BitSet ignored(Table table) {
    if (ignored.isEmpty()) {
      return new BitSet();
    }
    TableLayout own = TableLayout.of(table);
    history.add(own);
    Set<TableName> names = history.tableNames().namesOf(table);
    names.add(table.name());
    BitSet positions = positions(table.columnNames(), names, isIgnored);
    for (TableLayout other : history.withId(own.id())) {
      if (names.contains(other.name()) && agreeOnIds(own, other)) {
        positions(other.columns(), names, isIgnored).stream()
            .map(position -> own.positionById(other, position))
            .filter(position -> position >= 0)
            .forEach(positions::set);
      }
    }
    return positions;
  }

  /** After a restore the same id may be another column's. Then some name has two ids. */
  private static boolean agreeOnIds(TableLayout one, TableLayout other) {
    for (int i = 0; i < other.columns().size(); i++) {
      int position = one.columns().indexOf(other.columns().get(i));
      if (position >= 0 && position != one.positionById(other, i)) {
        return false;
      }
    }
    return true;
  }

  private List<NearMiss> nearMisses(Table table) {
    TableLayout own = TableLayout.of(table);
    history.add(own);
    List<NearMiss> misses = new ArrayList<>();
    for (TableLayout layout : history.ofSameTable(own)) {
      for (MaskTypos mask : typos) {
        List<NearMiss> found = columnsOf(layout).nearMisses(mask, isMasked);
        if (!found.isEmpty() && isSuspect.test(mask.text(), layout)) {
          misses.addAll(found);
        }
      }
    }
    return misses;
  }

  /**
   * Finds the columns that pass a test in any layout of a table, and returns those of one layout
   * that have the same id, have the same name, or stand in the same place.
   *
   * <p>The place counts even where ids are known. Older histories and some databases have no ids, a
   * restore changes them, and a migration may copy a secret to a new column and drop the old one.
   */
  private BitSet follow(TableLayout own, BiPredicate<TableName, String> test) {
    Set<TableLayout> layouts = history.ofSameTable(own);
    Set<TableName> names = history.maskNames(layouts);
    BitSet found = new BitSet();
    for (TableLayout other : layouts) {
      for (int position : positions(other.columns(), names, test).stream().toArray()) {
        String column = other.columns().get(position);
        int sameId = own.positionById(other, position);
        if (sameId >= 0) {
          found.set(sameId);
        }
        if (!other.id().equals(own.id()) && own.columns().contains(column)) {
          found.set(own.columns().indexOf(column)); // a table made anew may have another order
          continue;
        }
        for (int at : own.positionsInPlaceOf(other, position).stream().toArray()) {
          // A column that once stood to the right of the masked one is not that one renamed.
          if (layouts.stream().noneMatch(each -> each.hasInOrder(column, own.columns().get(at)))) {
            found.set(at);
          }
        }
      }
    }
    return found;
  }

  private static BitSet positions(
      List<String> columns, Set<TableName> names, BiPredicate<TableName, String> test) {
    BitSet positions = new BitSet();
    for (int i = 0; i < columns.size(); i++) {
      String column = columns.get(i);
      positions.set(i, names.stream().anyMatch(name -> test.test(name, column)));
    }
    return positions;
  }

  private static KnownColumns columnsOf(TableLayout layout) {
    return new KnownColumns(Map.of(layout.name(), layout.columns()));
  }
}

package com.dbw.feed;

import com.dbw.config.ColumnList;
import com.dbw.internal.mask.Aliases;

/**
 * Which operations an output gets, and what of each.
 *
 * @param changedOnly of an update, only the key and the changed columns
 * @param withQuery with the statement's text, unless a column is masked
 * @param wholeRows for undo and redo: nothing is ignored or masked, so the output must refuse to
 *     print what {@code mask} names
 */
public record View(
    Filter filter,
    ColumnList ignore,
    ColumnList mask,
    boolean changedOnly,
    boolean withQuery,
    boolean wholeRows) {

  public static final View ALL =
      new View(Filter.ALL, ColumnList.NONE, ColumnList.NONE, false, false, false);

  /** Returns this view with more columns ignored and masked. */
  public View and(ColumnList moreIgnored, ColumnList moreMasked) {
    return new View(
        filter, ignore.and(moreIgnored), mask.and(moreMasked), changedOnly, withQuery, wholeRows);
  }

  /** Returns this view with ignored and masked columns that hold across renames. */
  public View following(Aliases aliases) {
    return new View(
        filter,
        new ColumnList(ignore.entries(), aliases),
        new ColumnList(mask.entries(), aliases),
        changedOnly,
        withQuery,
        wholeRows);
  }

  /**
   * Returns the columns that it ignores or filters by. Its masks may be meant for other targets.
   */
  public ColumnList namedColumns() {
    return ignore.and(new ColumnList(filter.row().keySet().stream().sorted().toList()));
  }

  /** Returns this view without its filter. */
  public View unfiltered() {
    return new View(Filter.ALL, ignore, mask, changedOnly, withQuery, wholeRows);
  }

  /** Returns this view with whole rows. */
  public View whole() {
    return new View(filter, ignore, mask, changedOnly, withQuery, true);
  }

  /**
   * Tells whether statements are shown. Any statement may hold a masked value, also one that
   * changed another table, through a function or a trigger. So one mask hides them all.
   */
  public boolean showsQuery() {
    return withQuery && mask.isEmpty();
  }
}

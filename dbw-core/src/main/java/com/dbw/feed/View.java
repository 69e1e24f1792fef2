package com.dbw.feed;

import com.dbw.config.ColumnList;

/**
 * Which operations an output gets, and what of each.
 *
 * @param changedOnly of an update, only the key and the changed columns
 * @param withQuery with the statement's text, unless a column is masked
 * @param wholeRows for outputs that write SQL: no column is left out, whatever is ignored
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

  /**
   * Tells whether statements are shown. Any statement may hold a masked value, also one that
   * changed another table, through a function or a trigger. So one mask hides them all.
   */
  public boolean showsQuery() {
    return withQuery && mask.isEmpty();
  }
}

package com.dbw.feed;

import com.dbw.Table;
import com.dbw.config.ColumnList;
import com.dbw.internal.mask.SecretNames;
import com.dbw.internal.text.JsonPath;
import java.util.List;

/**
 * Which operations an output gets, and what of each. Start from {@link #ALL}:
 *
 * <pre>{@code
 * View.ALL.withMasked("password", "*_token").withIgnored("updated_at").withChangedOnly()
 * }</pre>
 *
 * @param changedOnly of an update, only the key and the changed columns
 * @param withQuery with the statement's text, unless a column is masked
 * @param wholeRows see {@link #whole()}
 * @param unmask the columns that show though their names suggest a secret. It is {@code *} until
 *     {@link #withSecretsMasked} is called
 */
public record View(
    Filter filter,
    ColumnList ignore,
    ColumnList mask,
    boolean changedOnly,
    boolean withQuery,
    boolean wholeRows,
    ColumnList unmask) {

  /** Every operation with all its columns, and without the text of its statement. */
  public static final View ALL =
      new View(Filter.ALL, ColumnList.NONE, ColumnList.NONE, false, false, false);

  /** Makes a view that does not mask likely secrets. */
  public View(
      Filter filter,
      ColumnList ignore,
      ColumnList mask,
      boolean changedOnly,
      boolean withQuery,
      boolean wholeRows) {
    this(filter, ignore, mask, changedOnly, withQuery, wholeRows, ColumnList.of("*"));
  }

  /** Returns this view with another filter. */
  public View withFilter(Filter other) {
    return new View(other, ignore, mask, changedOnly, withQuery, wholeRows, unmask);
  }

  /** Returns this view with more columns left out. An update of only those is left out too. */
  public View withIgnored(String... columns) {
    return and(ColumnList.of(columns), ColumnList.NONE);
  }

  /** Returns this view with more columns that show whether they changed, but not their values. */
  public View withMasked(String... columns) {
    return and(ColumnList.NONE, ColumnList.of(columns));
  }

  /**
   * Returns this view for an output that is made to be shared: it also masks the columns whose
   * names suggest a secret, such as {@code password} and {@code api_key}.
   *
   * @param except columns that this default leaves alone. A mask that names one still holds
   */
  public View withSecretsMasked(String... except) {
    return new View(filter, ignore, mask, changedOnly, withQuery, wholeRows, ColumnList.of(except));
  }

  /** Tells whether it masks columns whose names suggest a secret. */
  public boolean masksSecrets() {
    return !unmask.entries().contains("*");
  }

  /** Returns the columns of a table that it masks because their names suggest a secret. */
  public List<String> likelySecrets(Table table) {
    return masksSecrets()
        ? SecretNames.in(table, unmask).stream().mapToObj(table.columnNames()::get).toList()
        : List.of();
  }

  /** Returns this view with only the key and the changed columns of each update. */
  public View withChangedOnly() {
    return new View(filter, ignore, mask, true, withQuery, wholeRows, unmask);
  }

  /** Returns this view with all columns of each update, changed or not. */
  public View withUnchanged() {
    return new View(filter, ignore, mask, false, withQuery, wholeRows, unmask);
  }

  /** Returns this view with the text of each statement, unless a column is masked. */
  public View withQueries() {
    return new View(filter, ignore, mask, changedOnly, true, wholeRows, unmask);
  }

  /** Returns this view with more columns ignored and masked. */
  public View and(ColumnList moreIgnored, ColumnList moreMasked) {
    return new View(
        filter,
        ignore.and(moreIgnored),
        mask.and(moreMasked),
        changedOnly,
        withQuery,
        wholeRows,
        unmask);
  }

  /** Returns the columns that it ignores or filters by. */
  public ColumnList namedColumns() {
    return ignore.and(
        new ColumnList(filter.row().keySet().stream().map(JsonPath::columnOf).sorted().toList()));
  }

  /** Returns this view without its filter. */
  public View unfiltered() {
    return withFilter(Filter.ALL);
  }

  /**
   * Returns this view as the outputs of {@link com.dbw.Scripts} need it: with every value, ignored
   * and masked ones included. Those outputs refuse to print a masked value. <b>Any other output
   * would show it.</b>
   */
  public View whole() {
    return new View(filter, ignore, mask, changedOnly, withQuery, true, unmask);
  }

  /**
   * Tells whether statements are shown. Any statement may hold a masked value, also one that
   * changed another table, through a function or a trigger. So one mask hides them all.
   */
  public boolean showsQuery() {
    return withQuery && mask.isEmpty() && !masksSecrets();
  }
}

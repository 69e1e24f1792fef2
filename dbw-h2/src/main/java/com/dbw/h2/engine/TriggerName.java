package com.dbw.h2.engine;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a trigger knows of its table. H2's triggers take no arguments, so it is all in the name.
 *
 * @param layout the id that the trigger stores in each record
 * @param shape the {@link #shapeOf} the columns that this layout has
 * @param counter the table's key in dbw_count, which no other trigger has ever had
 */
public record TriggerName(String layout, String shape, String counter) {
  /** While ALTER TABLE copies a table, it puts the copy's name before those of the triggers. */
  private static final Pattern FORM = Pattern.compile("dbw\\$(\\w{24})_(\\w{8})_(\\w{16})$");

  /** Returns nothing for a name that is not of this form. */
  public static Optional<TriggerName> parse(String name) {
    Matcher parts = FORM.matcher(name);
    return parts.find()
        ? Optional.of(new TriggerName(parts.group(1), parts.group(2), parts.group(3)))
        : Optional.empty();
  }

  /** Returns eight hex digits that change with the names and types of some columns. */
  public static String shapeOf(ResultSetMetaData columns) throws SQLException {
    int hash = 1;
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      hash = 1_000_003 * hash + columns.getColumnLabel(i).hashCode();
      hash = 1_000_003 * hash + columns.getColumnTypeName(i).hashCode();
    }
    return HexFormat.of().toHexDigits(hash);
  }

  @Override
  public String toString() {
    return "dbw$" + layout + "_" + shape + "_" + counter;
  }
}

package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Method;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The driver's own result, less the columns that dbw added at its end. */
final class HiddenColumnsResultSet extends JdbcProxy<ResultSet> {
  private final int hidden;

  HiddenColumnsResultSet(ResultSet target, int hidden) {
    super(target);
    this.hidden = hidden;
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    String name = method.getName();
    if (name.equals("getMetaData")) {
      return metaData(target.getMetaData());

    } else if (arguments.length > 0 && (name.startsWith("get") || name.equals("findColumn"))) {
      requireShown(
          arguments[0] instanceof Integer number
              ? number
              : target.findColumn((String) arguments[0]),
          arguments[0]);
    }
    return call(target, method, arguments);
  }

  private int shown() throws SQLException {
    return target.getMetaData().getColumnCount() - hidden;
  }

  private void requireShown(int number, Object asked) throws SQLException {
    if (number > shown()) {
      throw new SQLException("The result has no column " + asked + ".", "22023");
    }
  }

  private ResultSetMetaData metaData(ResultSetMetaData whole) {
    return new JdbcProxy<ResultSetMetaData>(whole) {
      @Override
      @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
        if (arguments.length > 0 && arguments[0] instanceof Integer number) {
          requireShown(number, number);
        }
        return method.getName().equals("getColumnCount")
            ? (Object) shown()
            : call(target, method, arguments);
      }
    }.as(ResultSetMetaData.class);
  }
}

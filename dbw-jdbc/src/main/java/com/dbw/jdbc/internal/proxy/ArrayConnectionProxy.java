package com.dbw.jdbc.internal.proxy;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for the connection inside one of pgJDBC's arrays. {@code array.getResultSet()} makes a
 * statement on that connection, through which the application could write unseen. The array itself
 * cannot be a proxy: applications cast it to the driver's class, and it has no {@code unwrap}.
 */
final class ArrayConnectionProxy extends JdbcProxy<Object> {
  private static final ClassValue<Optional<Field>> CONNECTION_FIELDS =
      new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
          try {
            Field field = type.getDeclaredField("connection");
            return Optional.of(field)
                .filter(
                    found ->
                        type.getName().equals("org.postgresql.jdbc.PgArray")
                            && found.trySetAccessible());
          } catch (NoSuchFieldException e) {
            return Optional.empty();
          }
        }
      };

  private final WatchedConnection connection;
  private final ClassLoader driver;

  /** The target is the array's connection, or the statement that the array has made on it. */
  private ArrayConnectionProxy(Object target, WatchedConnection connection, ClassLoader driver) {
    super(target);
    this.connection = connection;
    this.driver = driver;
  }

  /** Does nothing to other drivers' arrays. The results of H2's have no statement. */
  static void install(Array array, WatchedConnection connection) {
    Field field = CONNECTION_FIELDS.get(array.getClass()).orElse(null);
    try {
      Object own = field == null ? null : field.get(array);
      if (field != null && own != null && !Proxy.isProxyClass(own.getClass())) {
        field.set(
            array,
            new ArrayConnectionProxy(own, connection, array.getClass().getClassLoader())
                .as(field.getType()));
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
    Object result = call(target, method, arguments);
    if (result instanceof Statement statement) {
      try {
        return new ArrayConnectionProxy(statement, connection, driver)
            .as(Class.forName("org.postgresql.core.BaseStatement", false, driver));
      } catch (ClassNotFoundException e) {
        return statement;
      }
    }
    return result instanceof ResultSet rows ? WatchedResultSet.of(rows, connection, null) : result;
  }
}

package com.dbw.jdbc.internal.proxy;

import static net.bytebuddy.matcher.ElementMatchers.isDeclaredBy;
import static net.bytebuddy.matcher.ElementMatchers.isInterface;
import static net.bytebuddy.matcher.ElementMatchers.isToString;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.ClassFileVersion;
import net.bytebuddy.dynamic.loading.ClassLoadingStrategy;
import net.bytebuddy.implementation.MethodCall;
import org.jspecify.annotations.Nullable;

/**
 * A result whose statement is a watched one. A generated subclass passes all other calls on: a
 * {@link JdbcProxy}'s reflection, paid for each value, would slow large reads down by a sixth.
 */
abstract class WatchedResultSet implements ResultSet {
  private static final Constructor<?> SUBCLASS =
      new ByteBuddy(ClassFileVersion.JAVA_V17)
          .subclass(WatchedResultSet.class)
          .method(isDeclaredBy(isInterface()).or(isToString()))
          .intercept(MethodCall.invokeSelf().onField("target").withAllArguments())
          .make()
          .load(
              WatchedResultSet.class.getClassLoader(),
              ClassLoadingStrategy.UsingLookup.of(MethodHandles.lookup()))
          .getLoaded()
          .getDeclaredConstructors()[0];

  final ResultSet target;
  private final WatchedConnection connection;
  private @Nullable Statement owner;

  WatchedResultSet(ResultSet target, WatchedConnection connection, @Nullable Statement owner) {
    this.target = target;
    this.connection = connection;
    this.owner = owner;
  }

  /**
   * Makes the proxy for a result.
   *
   * @param owner its statement as the application holds it; null if the driver made that
   */
  static WatchedResultSet of(
      ResultSet target, WatchedConnection connection, @Nullable Statement owner) {
    try {
      return (WatchedResultSet) SUBCLASS.newInstance(target, connection, owner);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public @Nullable Statement getStatement() throws SQLException {
    Statement driversOwn = target.getStatement();
    if (owner == null && driversOwn != null) {
      owner = connection.adopt(driversOwn);
    }
    return owner;
  }

  @Override
  public @Nullable Object getObject(int column) throws SQLException {
    return watched(target.getObject(column));
  }

  @Override
  public @Nullable Object getObject(String column) throws SQLException {
    return watched(target.getObject(column));
  }

  @Override
  public <T> @Nullable T getObject(int column, Class<T> type) throws SQLException {
    return withArrayWatched(target.getObject(column, type));
  }

  @Override
  public <T> @Nullable T getObject(String column, Class<T> type) throws SQLException {
    return withArrayWatched(target.getObject(column, type));
  }

  @Override
  public @Nullable Array getArray(int column) throws SQLException {
    return withArrayWatched(target.getArray(column));
  }

  @Override
  public @Nullable Array getArray(String column) throws SQLException {
    return withArrayWatched(target.getArray(column));
  }

  private <T> @Nullable T withArrayWatched(@Nullable T value) {
    connection.watched(value);
    return value;
  }

  /** A cursor or an array has a result of its own, whose statement must be a watched one too. */
  private @Nullable Object watched(@Nullable Object value) {
    // A class is much quicker to test for than an interface.
    if (value instanceof String || value instanceof Number) {
      return value;
    }
    return value instanceof ResultSet cursor
        ? of(cursor, connection, null)
        : connection.watched(value);
  }

  @Override
  public <T> T unwrap(Class<T> type) throws SQLException {
    if (type.isInstance(this)) {
      return type.cast(this);
    }
    T inner = target.unwrap(type);
    connection.unwrapped();
    return inner;
  }
}

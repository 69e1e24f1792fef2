package com.dbw.jdbc.internal.proxy;

import com.dbw.spi.StatementFeed;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A dynamic proxy for a JDBC object. It equals only itself, and unwraps as its target does. */
abstract class JdbcProxy<T> implements InvocationHandler {
  private static final Object[] NONE = {};

  /** Finding a proxy's class anew would cost more than a whole statement's forwarding. */
  private static final ClassValue<Constructor<?>> CONSTRUCTORS =
      new ClassValue<>() {
        @Override
        protected Constructor<?> computeValue(Class<?> type) {
          Object sample =
              Proxy.newProxyInstance(
                  // The driver's own interfaces may be hidden from dbw's class loader.
                  type.getName().startsWith("java.")
                      ? JdbcProxy.class.getClassLoader()
                      : type.getClassLoader(),
                  new Class<?>[] {type},
                  (self, method, arguments) -> null);
          return sample.getClass().getConstructors()[0];
        }
      };

  final T target;

  JdbcProxy(T target) {
    this.target = target;
  }

  /** Handles any call but {@code equals}, {@code hashCode} and {@code unwrap}. */
  abstract @Nullable Object answer(Object self, Method method, Object[] arguments)
      throws SQLException;

  final <P> P as(Class<P> type) {
    try {
      return type.cast(CONSTRUCTORS.get(type).newInstance(this));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public final @Nullable Object invoke(Object self, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? NONE : given;
    return switch (method.getName()) {
      case "equals" -> self == arguments[0];
      case "hashCode" -> System.identityHashCode(self);
      case "unwrap" -> unwrap(self, method, arguments);
      default -> answer(self, method, arguments);
    };
  }

  private @Nullable Object unwrap(Object self, Method method, Object[] arguments)
      throws SQLException {
    if (arguments[0] instanceof Class<?> type && type.isInstance(self)) {
      return self;
    } else if (arguments[0] == StatementFeed.class && feed() != null) {
      return feed();
    }
    Object inner = call(target, method, arguments);
    unwrapped();
    return inner;
  }

  /** Returns what it gives when it is unwrapped to a feed, if anything. */
  @Nullable StatementFeed feed() {
    return null;
  }

  /** Notes that the application now holds the driver's own object. */
  void unwrapped() throws SQLException {}

  /** Calls a method, and throws what it throws. */
  static @Nullable Object call(Object receiver, Method method, @Nullable Object... arguments)
      throws SQLException {
    try {
      return method.invoke(receiver, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof SQLException cause) {
        throw cause;
      } else if (e.getCause() instanceof RuntimeException cause) {
        throw cause;
      } else if (e.getCause() instanceof Error cause) {
        throw cause;
      }
      throw new UndeclaredThrowableException(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }
}

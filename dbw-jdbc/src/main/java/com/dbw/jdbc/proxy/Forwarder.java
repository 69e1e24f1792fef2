package com.dbw.jdbc.proxy;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.UndeclaredThrowableException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Stands in for a JDBC object. It has an identity of its own, and unwraps as its target does. */
abstract class Forwarder<T> implements InvocationHandler {
  private static final Object[] NONE = {};

  final T target;

  Forwarder(T target) {
    this.target = target;
  }

  /** Answers a call that is not about identity. */
  abstract @Nullable Object answer(Object self, Method method, Object[] arguments)
      throws SQLException;

  final <P> P as(Class<P> type) {
    return type.cast(
        Proxy.newProxyInstance(Forwarder.class.getClassLoader(), new Class<?>[] {type}, this));
  }

  @Override
  public final @Nullable Object invoke(Object self, Method method, Object @Nullable [] given)
      throws SQLException {
    Object[] arguments = given == null ? NONE : given;
    return switch (method.getName()) {
      case "equals" -> self == arguments[0];
      case "hashCode" -> System.identityHashCode(self);
      case "unwrap" ->
          arguments[0] instanceof Class<?> type && type.isInstance(self)
              ? self
              : call(target, method, arguments);
      default -> answer(self, method, arguments);
    };
  }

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

package com.dbw.test;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/** Implements one of JDBC's large interfaces with a single handler. */
final class Proxies {
  private Proxies() {}

  /** The handler may call methods reflectively: their exceptions arrive unwrapped. */
  static <T> T of(Class<T> type, InvocationHandler handler) {
    InvocationHandler unwrapping =
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals("equals")
                ? (Object) (proxy == arguments[0])
                : handler.invoke(proxy, method, arguments);
          } catch (InvocationTargetException e) {
            throw e.getTargetException();
          }
        };
    return type.cast(
        Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, unwrapping));
  }
}

package com.dbw.jdbc.internal.sql;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cache that starts afresh when it is full. Thread-safe, and holds no lock while it computes. */
public final class BoundedCache<K, V> {
  private static final int MOST = 4096;

  private final Map<K, V> values = new ConcurrentHashMap<>();

  public @Nullable V find(K key) {
    return values.get(key);
  }

  public V put(K key, V value) {
    if (values.size() >= MOST) {
      values.clear();
    }
    values.put(key, value);
    return value;
  }

  public V get(K key, Function<K, V> compute) {
    V value = values.get(key);
    return value != null ? value : put(key, compute.apply(key));
  }
}

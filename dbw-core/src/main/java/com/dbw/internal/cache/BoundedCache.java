package com.dbw.internal.cache;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A cache that empties itself when it is full. It holds no lock while it computes a value. */
public final class BoundedCache<K, V> {
  private static final int CAPACITY = 4096;

  private final Map<K, V> values;

  /** Makes a thread-safe cache that compares keys with {@code equals}. */
  public BoundedCache() {
    this(new ConcurrentHashMap<>());
  }

  private BoundedCache(Map<K, V> values) {
    this.values = values;
  }

  /** Makes a cache for one thread that compares keys with {@code ==}. */
  public static <K, V> BoundedCache<K, V> byIdentity() {
    return new BoundedCache<>(new IdentityHashMap<>());
  }

  public @Nullable V find(K key) {
    return values.get(key);
  }

  /** Stores a value, and returns it. */
  public V put(K key, V value) {
    if (values.size() >= CAPACITY) {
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

package com.dbw.internal.schema;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds which table, column, constraint or index of one moment is which of another. */
public final class Matching {
  private Matching() {}

  /**
   * Pairs items by id, and those left over by name. An empty id matches none.
   *
   * @param pairs gets first each item that is gone, with null after it, and then each present one,
   *     with its earlier self or null before it
   */
  public static <T> void pair(
      Collection<T> before,
      Collection<T> after,
      Function<T, String> id,
      Function<T, Object> name,
      BiConsumer<@Nullable T, @Nullable T> pairs) {
    Set<String> presentIds = new HashSet<>();
    after.forEach(item -> presentIds.add(id.apply(item)));
    presentIds.remove("");
    Map<String, T> byId = new HashMap<>();
    Map<Object, T> leftOver = new LinkedHashMap<>();
    for (T item : before) {
      if (presentIds.contains(id.apply(item))) {
        byId.put(id.apply(item), item);
      } else {
        leftOver.put(name.apply(item), item);
      }
    }
    Map<Object, T> byName = new HashMap<>();
    for (T item : after) {
      T namesake = byId.containsKey(id.apply(item)) ? null : leftOver.remove(name.apply(item));
      if (namesake != null) {
        byName.put(name.apply(item), namesake);
      }
    }
    leftOver.values().forEach(item -> pairs.accept(item, null));
    for (T item : after) {
      T same = byId.get(id.apply(item));
      pairs.accept(same != null ? same : byName.get(name.apply(item)), item);
    }
  }
}

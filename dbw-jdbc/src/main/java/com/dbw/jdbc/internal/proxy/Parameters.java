package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.sql.CannotCaptureException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parameters of one execution, by number or, in a call, by name. */
final class Parameters {
  private final Map<Object, Parameter> set = new LinkedHashMap<>();

  void put(Object number, Parameter parameter) {
    set.put(number, parameter);
  }

  void clear() {
    set.clear();
  }

  Parameters copy() {
    Parameters copy = new Parameters();
    copy.set.putAll(set);
    return copy;
  }

  Map<Object, @Nullable Object> values() {
    Map<Object, @Nullable Object> values = new LinkedHashMap<>();
    set.forEach((number, parameter) -> values.put(number, parameter.value()));
    return Collections.unmodifiableMap(values);
  }

  /** Sets all of them, under their own numbers. */
  void repeatOn(PreparedStatement statement) throws SQLException {
    for (Map.Entry<Object, Parameter> each : set.entrySet()) {
      each.getValue().repeatOn(statement, each.getKey());
    }
  }

  /** Sets some of them, under the numbers from 1. */
  void repeatOn(PreparedStatement statement, List<Integer> numbers) throws SQLException {
    for (int i = 0; i < numbers.size(); i++) {
      Parameter parameter = set.get(numbers.get(i));
      if (parameter == null) {
        throw new CannotCaptureException("it has a question mark that is no parameter");
      }
      parameter.repeatOn(statement, i + 1);
    }
  }
}

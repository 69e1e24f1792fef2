package com.dbw.app;

import com.dbw.Operation;
import com.dbw.config.ColumnList;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the flags that say which operations and columns are shown. */
final class Views {
  private Views() {}

  static View of(Arguments arguments) {
    Filter filter =
        new Filter(
            arguments.items(Flag.OP).stream()
                .map(kind -> Arguments.choice(Flag.OP, kind, Operation.Kind.class))
                .collect(Collectors.toSet()),
            Set.copyOf(arguments.items(Flag.USER)),
            Set.copyOf(arguments.items(Flag.APP)),
            Set.copyOf(arguments.items(Flag.TAG)),
            row(arguments),
            grep(arguments));
    return new View(
        filter,
        new ColumnList(arguments.items(Flag.IGNORE)),
        masks(arguments),
        arguments.has(Flag.CHANGED_ONLY),
        arguments.has(Flag.QUERY),
        false);
  }

  /** Returns a view for an output that is made to be shared: it also masks likely secrets. */
  static View shared(View view, Arguments arguments) {
    return view.withSecretsMasked(arguments.items(Flag.UNMASK).toArray(String[]::new));
  }

  /**
   * Keeps empty items, so that {@link ColumnList} refuses them: with B unset, {@code --mask
   * "$A,$B"} is an error.
   */
  private static ColumnList masks(Arguments arguments) {
    return new ColumnList(
        arguments.values(Flag.MASK).stream()
            .flatMap(value -> Stream.of(value.split(",", -1)))
            .map(String::strip)
            .toList());
  }

  private static Map<String, String> row(Arguments arguments) {
    List<String> values = arguments.values(Flag.ROW);
    return Filter.parseRow(values)
        .orElseThrow(
            () ->
                Arguments.bad(
                    Flag.ROW, String.join(",", values), "one value per column, such as id=5"));
  }

  /** An empty text, as from an unset variable, would let an undo take everything. */
  private static String grep(Arguments arguments) {
    String text = arguments.value(Flag.GREP).orElse("");
    if (text.isEmpty() && arguments.has(Flag.GREP)) {
      throw Arguments.bad(Flag.GREP, text, "a text to search for");
    }
    return text;
  }
}

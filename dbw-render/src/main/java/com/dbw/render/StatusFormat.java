package com.dbw.render;

import com.dbw.spi.Installation.Storage;
import com.dbw.watch.Status;
import com.dbw.watch.Status.TableStatus;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The text of {@code dbw status}: tables in groups that share a state. */
public final class StatusFormat {
  private StatusFormat() {}

  /** Returns whole lines. */
  public static String of(Status status) {
    StringBuilder text = new StringBuilder();
    line(text, "%s (%s)".formatted(status.database().name(), status.database().type()));
    line(text, "  " + stored(status));
    Map<String, StringBuilder> groups = new TreeMap<>();
    for (TableStatus table : status.tables()) {
      line(groups.computeIfAbsent(state(table), key -> new StringBuilder()), "    " + table.name());
    }
    groups.forEach(
        (state, tables) -> {
          line(text, "  " + state + ":");
          text.append(tables);
        });
    return text.toString();
  }

  private static String stored(Status status) {
    Storage storage = status.storage();
    if (storage == null) {
      return "dbw is not installed, and nothing is stored.";
    }
    Long bytes = storage.bytes();
    return String.format(Locale.ROOT, "Stored operations: %,d", storage.operations())
        + (bytes == null ? "" : String.format(Locale.ROOT, " (%,.1f MB)", bytes / 1e6));
  }

  private static String state(TableStatus table) {
    String watchers =
        table.watches().stream()
            .map(watch -> watch.who() + " with " + watch.label())
            .distinct()
            .collect(Collectors.joining("; "));
    String by = watchers.isEmpty() ? "" : " by " + watchers;
    return switch (table.triggers()) {
      case WORKING -> "Watched" + by;
      case BROKEN -> "Triggers incomplete or disabled, until the next start" + by;
      case NONE -> {
        if (!watchers.isEmpty()) {
          yield "Triggers missing, until the next start" + by;
        }
        yield table.obstacle() == null ? "Not watched" : "Not watched; each " + table.obstacle();
      }
    };
  }

  private static void line(StringBuilder text, String line) {
    text.append(TerminalText.escape(line)).append('\n');
  }
}

package com.dbw.render;

import com.dbw.Status;
import com.dbw.Status.TableStatus;
import com.dbw.TableName;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.Installation.Storage;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.LogicalCapture.Subscriber;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The text of {@code dbw status}: tables in groups that share a state. */
public final class StatusFormat {
  private static final int LIST_WIDTH = 76;
  private static final int MOST_NAMED = 60;

  private StatusFormat() {}

  /** Returns whole lines. */
  public static String of(Status status) {
    StringBuilder text = new StringBuilder();
    line(text, "%s (%s)".formatted(status.database().name(), status.database().type()));
    line(text, "  " + stored(status));
    status.marks().entrySet().stream()
        .sorted(Comparator.comparing(mark -> mark.getValue().at()))
        .forEach(mark -> line(text, "  " + describe(mark.getKey(), mark.getValue())));
    // "Watched" first, "Not watched" last.
    Map<String, List<TableName>> groups =
        new TreeMap<>(
            Comparator.comparing((String state) -> !state.startsWith("Watched"))
                .thenComparing(state -> state.startsWith("Not"))
                .thenComparing(Comparator.naturalOrder()));
    Set<TableName> streamed = new HashSet<>();
    for (Subscriber subscriber : status.subscribers()) {
      String state = TerminalText.escape(state(subscriber));
      groups.putIfAbsent(state, new ArrayList<>());
      subscriber.tables().forEach(table -> add(groups, state, table));
      if (subscriber.alive()) {
        streamed.addAll(subscriber.tables());
      }
    }
    for (TableStatus table : status.tables()) {
      if (table.triggers() != Triggers.NONE
          || !table.watches().isEmpty()
          || !streamed.contains(table.name())) {
        add(groups, state(table), table.name());
      }
    }
    groups.forEach(
        (state, tables) -> {
          text.append("  ").append(state).append(":\n");
          list(text, tables);
        });
    return text.toString();
  }

  private static void add(Map<String, List<TableName>> groups, String state, TableName table) {
    groups.computeIfAbsent(state, key -> new ArrayList<>()).add(table);
  }

  /** Writes as many names on each line as fit. */
  private static void list(StringBuilder text, List<TableName> tables) {
    String names = "";
    for (int i = 0; i < Math.min(tables.size(), MOST_NAMED); i++) {
      String name = tables.get(i) + (i + 1 < tables.size() ? "," : "");
      if (!names.isEmpty() && names.length() + name.length() > LIST_WIDTH) {
        line(text, "   " + names);
        names = "";
      }
      names += " " + name;
    }
    if (!names.isEmpty()) {
      line(text, "   " + names);
    }
    if (tables.size() > MOST_NAMED) {
      line(
          text, "    and %d more, which --format json lists".formatted(tables.size() - MOST_NAMED));
    }
  }

  private static String state(Subscriber subscriber) {
    return subscriber.alive()
        ? "Watched by logical capture, by " + subscriber.description()
        : "Left behind by the logical capture of %s; the next start, or -p, puts it back"
            .formatted(subscriber.description());
  }

  private static String describe(String name, Mark mark) {
    return "Mark '%s': after No. %d, at %s".formatted(name, mark.no(), Words.time(mark.at()));
  }

  private static String stored(Status status) {
    Storage storage = status.storage();
    if (storage == null) {
      return status.subscribers().isEmpty()
          ? "dbw is not installed, and the database holds no history."
          : "Nothing is stored.";
    }
    Long bytes = storage.bytes();
    return String.format(Locale.ROOT, "Stored operations: %,d", storage.operations())
        + (bytes == null ? "" : String.format(Locale.ROOT, " (%,.1f MB)", bytes / 1e6));
  }

  /** Returns a heading with a line for each watcher, already escaped. */
  private static String state(TableStatus table) {
    String watchers =
        table.watches().stream()
            .map(watch -> TerminalText.escape(watch.who() + " with " + watch.label()))
            .distinct()
            .collect(Collectors.joining("\n      and by "));
    String by = watchers.isEmpty() ? "" : " by " + watchers;
    return switch (table.triggers()) {
      case WORKING -> "Watched" + by;
      case BROKEN -> "Triggers incomplete or disabled, until the next start" + by;
      case NONE -> {
        if (!watchers.isEmpty()) {
          yield "Triggers missing, until the next start" + by;
        }
        yield table.obstacle() == null
            ? "Not watched"
            : "Not watched; each " + TerminalText.escape(table.obstacle());
      }
    };
  }

  private static void line(StringBuilder text, String line) {
    text.append(TerminalText.escape(line)).append('\n');
  }
}

package com.dbw.internal.undo;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.text.Words;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The comment that opens a script: whose changes it is about, and what its first steps do. */
final class ScriptHeader {
  private static final int MOST_WRITERS = 5;
  private static final int MOST_STEPS = 20;
  private static final int MOST_COLUMNS = 6;
  private static final int LONGEST_VALUE = 24;
  private static final int BEFORE_DIFFERENCE = 8;

  /** What could end the comment, or act on a terminal. */
  private static final Pattern UNSAFE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private ScriptHeader() {}

  /** Returns the comment. It shows no masked value, so it can stand in for a refused script. */
  static String of(ReplayBuffer buffer, Replay replay) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "%s %s, all or nothing:".formatted(replay.isUndo() ? "Undoes" : "Redoes", origin(buffer)));
    Iterator<Step> steps = replay.steps().iterator();
    for (int i = 0; i < MOST_STEPS && steps.hasNext(); i++) {
      Step step = steps.next();
      lines.add("  " + replay.describe(step) + ": " + effect(step, replay));
    }
    if (replay.size() > MOST_STEPS) {
      lines.add(
          "  and %d more. In all: %s".formatted(replay.size() - MOST_STEPS, buffer.describe()));
    }
    return lines.stream().map(ScriptHeader::comment).collect(Collectors.joining("", "", "\n"));
  }

  /** Returns the comment that stands for a schema change in a redo script. */
  static String of(Notice schemaChange) {
    return comment("Schema change, which no script makes: " + schemaChange.message());
  }

  private static String origin(ReplayBuffer buffer) {
    Transaction first = Objects.requireNonNull(buffer.first()).transaction();
    Transaction last = Objects.requireNonNull(buffer.last()).transaction();
    String which =
        first.equals(last)
            ? "transaction %s of %s".formatted(first.id(), Words.time(first.at()))
            : "transactions %s of %s to %s of %s"
                .formatted(first.id(), Words.time(first.at()), last.id(), Words.time(last.at()));
    return first.user() == null ? which : which + " (" + writers(buffer) + ")";
  }

  /** Names those who wrote, or the first few of them. */
  private static String writers(ReplayBuffer buffer) {
    return buffer.writers().values().stream()
        .limit(MOST_WRITERS)
        .map(
            writer ->
                "user %s, app %s, from %s"
                    .formatted(
                        writer.user(),
                        Objects.requireNonNullElse(writer.app(), "unnamed"),
                        Objects.requireNonNullElse(writer.client(), "the server itself")))
        .sorted()
        .collect(
            Collectors.joining("; ", "", buffer.writers().size() > MOST_WRITERS ? "; ..." : ""));
  }

  private static String effect(Step step, Replay replay) {
    return step.kind().name().toLowerCase(Locale.ROOT)
        + (step.kind() == Operation.Kind.TRUNCATE ? "" : columns(step, replay));
  }

  /** Returns the columns that an update changes, or else those that the key has not named. */
  private static String columns(Step step, Replay replay) {
    Row from = step.from();
    Row to = step.to();
    List<String> shown = new ArrayList<>();
    int count = 0;
    for (int i = 0; i < step.table().columns().size(); i++) {
      Column column = step.table().columns().get(i);
      boolean tells =
          step.kind() == Operation.Kind.UPDATE ? step.changes(i) : !step.table().key().contains(i);
      if (!tells || ++count > MOST_COLUMNS) {
        continue;
      }
      if (replay.masked().test(step.table().name(), column.name())) {
        shown.add(column.name() + (from != null && to != null ? " *** -> ***" : "=***"));
      } else {
        shown.add(
            (from != null && to != null)
                ? column.name() + " " + change(column, from.get(i), to.get(i))
                : column.name()
                    + "="
                    + cut(column, Objects.requireNonNullElse(from, to).get(i), 0));
      }
    }
    if (count > MOST_COLUMNS) {
      shown.add("and " + (count - MOST_COLUMNS) + " more");
    }
    return shown.isEmpty() ? "" : " " + String.join(", ", shown);
  }

  /** Long values are shown from where they begin to differ. */
  private static String change(Column column, Value from, Value to) {
    int same = Arrays.mismatch(from.toString().toCharArray(), to.toString().toCharArray());
    int start = same < LONGEST_VALUE - BEFORE_DIFFERENCE ? 0 : same - BEFORE_DIFFERENCE;
    return cut(column, from, start) + " -> " + cut(column, to, start);
  }

  private static String cut(Column column, Value value, int from) {
    if (!(value instanceof Value.Text known)) {
      return value.isNull() ? "NULL" : "unknown";
    }
    String text = known.text();
    int start = text.length() <= LONGEST_VALUE ? 0 : from;
    int end = Math.min(text.length(), start + LONGEST_VALUE);
    String part =
        (start > 0 ? "..." : "") + text.substring(start, end) + (end < text.length() ? "..." : "");
    return column.kind() == Column.Kind.NUMBER ? part : "'" + part + "'";
  }

  private static String comment(String line) {
    return "-- "
        + UNSAFE.matcher(line).replaceAll(found -> Matcher.quoteReplacement(escape(found.group())))
        + "\n";
  }

  private static String escape(String character) {
    return character.equals("\n") ? "\\n" : "\\u%04x".formatted(character.codePointAt(0));
  }
}

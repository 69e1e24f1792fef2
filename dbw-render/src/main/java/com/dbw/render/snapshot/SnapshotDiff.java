package com.dbw.render.snapshot;

import com.dbw.internal.text.Words;
import com.dbw.render.TerminalText;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Shows how two snapshots differ, row by row. A diff of lines would put its own signs before the
 * snapshot's, and take quadratic time where all rows differ.
 */
final class SnapshotDiff {
  private static final int MOST_ROWS = 10;
  private static final int MOST_LINES = 20;
  private static final int LONGEST_LINE = 500;
  private static final String EXPECTED = "  expected  ";
  private static final String ACTUAL = "  actual    ";

  private final StringBuilder text = new StringBuilder();
  private int rows;

  private SnapshotDiff() {}

  /** Takes the lines of each, without the title, blank lines and indentation. */
  static String of(List<String> expected, List<String> actual) {
    List<List<String>> expectedBlocks = blocks(expected);
    List<List<String>> actualBlocks = blocks(actual);
    List<List<String>> missing = minus(expectedBlocks, actualBlocks);
    Map<String, Deque<List<String>>> missingByHeader = new HashMap<>();
    missing.forEach(
        block ->
            missingByHeader.computeIfAbsent(block.get(0), any -> new ArrayDeque<>()).add(block));
    SnapshotDiff diff = new SnapshotDiff();
    List<List<String>> paired = new ArrayList<>();
    for (List<String> block : minus(actualBlocks, expectedBlocks)) {
      List<String> twin = missingByHeader.getOrDefault(block.get(0), new ArrayDeque<>()).poll();
      if (twin == null) {
        diff.addRow(block.get(0), "   (not expected)", List.of(), body(block));
      } else {
        paired.add(twin);
        diff.addPair(twin, block);
      }
    }
    minus(missing, paired)
        .forEach(block -> diff.addRow(block.get(0), "   (missing)", body(block), List.of()));
    if (diff.rows > MOST_ROWS) {
      diff.text
          .append("\n... and ")
          .append(Words.count(diff.rows - MOST_ROWS, "more row"))
          .append(".\n");
    }
    return diff.rows == 0 ? "\nIt has the same rows in another order.\n" : diff.text.toString();
  }

  private void addPair(List<String> expected, List<String> actual) {
    List<String> missing = minus(expected, actual);
    List<String> unexpected = minus(actual, expected);
    if (missing.isEmpty() && unexpected.isEmpty()) {
      addRow(actual.get(0), "   (columns in another order)", body(expected), body(actual));
    } else {
      addRow(actual.get(0), "", missing, unexpected);
    }
  }

  private void addRow(String header, String remark, List<String> expected, List<String> actual) {
    if (++rows <= MOST_ROWS) {
      text.append('\n').append(shown(header, 0)).append(remark).append('\n');
      addLines(EXPECTED, expected, actual);
      addLines(ACTUAL, actual, expected);
    }
  }

  private void addLines(String label, List<String> lines, List<String> others) {
    for (int i = 0; i < Math.min(lines.size(), MOST_LINES); i++) {
      String line = lines.get(i);
      int differsAt =
          i < others.size() ? Arrays.mismatch(line.toCharArray(), others.get(i).toCharArray()) : 0;
      text.append(label).append(shown(line, differsAt)).append('\n');
    }
    if (lines.size() > MOST_LINES) {
      text.append(label).append("... and ").append(lines.size() - MOST_LINES).append(" more\n");
    }
  }

  /** Cuts a long line to the part around a position. */
  private static String shown(String line, int around) {
    int start = line.length() > LONGEST_LINE ? Math.max(0, around - LONGEST_LINE / 2) : 0;
    int end = Math.min(line.length(), start + LONGEST_LINE);
    return (start > 0 ? "..." : "")
        + TerminalText.escape(line.substring(start, end))
        + (end < line.length() ? "..." : "");
  }

  private static List<String> body(List<String> block) {
    return block.subList(1, block.size());
  }

  private static List<List<String>> blocks(List<String> lines) {
    List<List<String>> blocks = new ArrayList<>();
    for (String line : lines) {
      if (line.equals(Snapshot.NO_CHANGES)) {
        continue;
      } else if (blocks.isEmpty() || isHeader(line)) {
        blocks.add(new ArrayList<>());
      }
      blocks.get(blocks.size() - 1).add(line);
    }
    return blocks;
  }

  /** The line of a value has its first " = " before any " | ". */
  private static boolean isHeader(String line) {
    int bar = line.indexOf(" | ");
    int equals = line.indexOf(" = ");
    return bar >= 0 && (equals < 0 || bar < equals);
  }

  /** Returns the items that are left once each of some others has taken out one equal to it. */
  private static <T> List<T> minus(List<T> items, List<T> others) {
    Map<T, Integer> counts = new HashMap<>();
    others.forEach(other -> counts.merge(other, 1, Integer::sum));
    List<T> left = new ArrayList<>();
    for (T item : items) {
      if (counts.merge(item, -1, Integer::sum) < 0) {
        left.add(item);
      }
    }
    return left;
  }
}

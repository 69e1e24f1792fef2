package com.dbw.test;

import com.dbw.internal.text.SqlTokens;
import com.dbw.render.TerminalText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Counts one test's statements. Thread-safe. */
final class StatementCounter {
  private static final int MOST_SHOWN = 20;
  private static final int LONGEST_SHOWN = 300;
  private static final Pattern LITERAL = Pattern.compile("(?s)([eE]?'|\\d|\\$\\w*\\$).*");
  private static final Pattern VALUES = Pattern.compile("\\?(?:\\.?\\?|, ?\\?)++");

  private final Map<String, Integer> counts = new LinkedHashMap<>();
  private final @Nullable String whyNever;
  private boolean hasUnattributed;

  /** Takes the reason if the test's statements cannot be seen at all. */
  StatementCounter(@Nullable String whyNever) {
    this.whyNever = whyNever;
  }

  synchronized void add(String sql) {
    counts.merge(sql, 1, Integer::sum);
  }

  /** Notes a statement that may be this test's, or that of a test which runs beside it. */
  synchronized void addUnattributed() {
    hasUnattributed = true;
  }

  synchronized void startOver() {
    counts.clear();
    hasUnattributed = false;
  }

  synchronized int total() {
    return counts.values().stream().mapToInt(Integer::intValue).sum();
  }

  /** Says why the total cannot be trusted, with the remedy; or returns null. */
  synchronized @Nullable String whyNot(boolean hasChanges) {
    if (whyNever != null) {
      return whyNever;
    } else if (hasUnattributed) {
      return "other tests run at the same time, and statements came from a thread that is no"
          + " test's own. Run this test alone, with @Isolated.";
    } else if (hasChanges && counts.isEmpty()) {
      return "rows changed, but no statement went through the watched data source. Give the"
          + " application and the extension the same one.";
    }
    return null;
  }

  /** Lists the statements, the most repeated first. Those that differ only in values are one. */
  synchronized String describe() {
    Map<String, Integer> groups = new LinkedHashMap<>();
    counts.forEach((sql, count) -> groups.merge(withoutValues(sql), count, Integer::sum));
    List<Map.Entry<String, Integer>> sorted =
        groups.entrySet().stream()
            .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
            .toList();
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, Integer> group :
        sorted.subList(0, Math.min(MOST_SHOWN, sorted.size()))) {
      text.append("%5d x %s\n".formatted(group.getValue(), abridged(group.getKey())));
    }
    if (sorted.size() > MOST_SHOWN) {
      text.append("... and ").append(sorted.size() - MOST_SHOWN).append(" others.\n");
    }
    return text.toString();
  }

  private static String withoutValues(String sql) {
    StringBuilder text = new StringBuilder();
    int end = 0;
    for (MatchResult token : SqlTokens.of(sql)) {
      text.append(token.start() > end && !text.isEmpty() ? " " : "");
      text.append(LITERAL.matcher(token.group()).matches() ? "?" : token.group());
      end = token.end();
    }
    return sql.isEmpty()
        ? "(not shown, since the proxy masks columns)"
        : VALUES.matcher(text).replaceAll("?");
  }

  /** Cuts in the middle: after a long list of columns, the table and condition say the most. */
  private static String abridged(String sql) {
    return TerminalText.escape(
        sql.length() <= LONGEST_SHOWN
            ? sql
            : sql.substring(0, LONGEST_SHOWN / 3)
                + " ... "
                + sql.substring(sql.length() - LONGEST_SHOWN * 2 / 3));
  }
}

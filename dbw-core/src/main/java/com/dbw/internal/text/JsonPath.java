package com.dbw.internal.text;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place in a JSON document, as the text format spells it after a column's name: {@code
 * .items[0]["unit price"]}.
 *
 * @param steps a String for each key, and an Integer for each index
 */
public record JsonPath(List<Object> steps) {
  private static final Pattern STEP =
      Pattern.compile("\\.([^.\\[]+)|\\[(\\d{1,9})]|\\[(\"(?:[^\"\\\\]++|\\\\.)*+\")]");

  /** Returns the path that a text spells, if it spells one. */
  public static Optional<JsonPath> parse(String text) {
    List<Object> steps = new ArrayList<>();
    Matcher step = STEP.matcher(text);
    for (int at = 0; at < text.length(); at = step.end()) {
      if (!step.region(at, text.length()).lookingAt()) {
        return Optional.empty();
      } else if (step.group(2) != null) {
        steps.add(Integer.valueOf(step.group(2)));
      } else {
        steps.add(step.group(1) != null ? step.group(1) : unquote(step.group(3)));
      }
    }
    return steps.isEmpty() ? Optional.empty() : Optional.of(new JsonPath(steps));
  }

  /** Returns what precedes the first step in a text such as {@code meta.color}. */
  public static String columnOf(String text) {
    return text.replaceFirst("(?s)(?<=.)[.\\[].*", "");
  }

  /**
   * Returns the source text of the value at this path. Of two equal keys the later counts. The
   * document comes from a database, so it is skimmed rather than validated.
   */
  public @Nullable String find(String document) {
    int at = skipSpace(document, 0);
    for (int i = 0; i < steps.size() && at >= 0; i++) {
      at = child(document, at, steps.get(i));
    }
    return at < 0 ? null : document.substring(at, endOfValue(document, at));
  }

  /** Returns the text of a JSON string, given with its quotes. */
  public static String unquote(String quoted) {
    StringBuilder text = new StringBuilder();
    int end = quoted.length() - 1;
    for (int at = 1; at < end; at++) {
      char next = quoted.charAt(at);
      if (next == '\\' && at + 1 < end) {
        next = quoted.charAt(++at);
        int control = "bfnrt".indexOf(next);
        if (control >= 0) {
          next = "\b\f\n\r\t".charAt(control);
        } else if (next == 'u'
            && at + 4 < end
            && quoted.substring(at + 1, at + 5).chars().allMatch(HexFormat::isHexDigit)) {
          next = (char) HexFormat.fromHexDigits(quoted, at + 1, at + 5);
          at += 4;
        }
      }
      text.append(next);
    }
    return text.toString();
  }

  /** Returns where a member of the container at a position starts, or -1. */
  private static int child(String json, int container, Object step) {
    boolean byKey = step instanceof String;
    if (!json.startsWith(byKey ? "{" : "[", container)) {
      return -1;
    }
    int found = -1;
    int at = container;
    int index = 0;
    do {
      at = skipSpace(json, at + 1);
      Object name = index++;
      if (byKey) {
        int end = endOfValue(json, at);
        name = unquote(json.substring(at, end));
        at = skipSpace(json, Math.min(skipSpace(json, end) + 1, json.length()));
      }
      int end = endOfValue(json, at);
      found = end > at && name.equals(step) ? at : found;
      at = skipSpace(json, end);
    } while (json.startsWith(",", at));
    return found;
  }

  private static int endOfValue(String json, int start) {
    int depth = 0;
    boolean inString = false;
    for (int at = start; at < json.length(); at++) {
      char next = json.charAt(at);
      if (inString) {
        at += next == '\\' ? 1 : 0;
        inString = next != '"';
      } else if (depth == 0 && (next <= ' ' || ",:]}".indexOf(next) >= 0)) {
        return at;
      } else if (next == '"') {
        inString = true;
      } else if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
    }
    return json.length();
  }

  private static int skipSpace(String json, int start) {
    int at = start;
    while (at < json.length() && json.charAt(at) <= ' ') {
      at++;
    }
    return at;
  }
}

package com.dbw.postgres.internal.connection;

import com.dbw.UsageException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads libpq's {@code host=localhost dbname='my shop'}. */
final class KeywordString {
  private static final Pattern START = Pattern.compile("\\s*[a-z_]+\\s*=");

  /** A value is in single quotes, or ends at white space. A backslash escapes in both. */
  private static final Pattern PAIR =
      Pattern.compile(
          "(?s)\\G\\s*([a-z_]+)\\s*=\\s*+(?:'((?:[^'\\\\]|\\\\.)*+)'|(?!')((?:[^\\s\\\\]|\\\\.)*+))");

  private KeywordString() {}

  static boolean accepts(String text) {
    return START.matcher(text).lookingAt();
  }

  /** Returns the parameters that have a value. Of two with one name, the last counts. */
  static Map<String, String> parse(String text) {
    Map<String, String> parameters = new HashMap<>();
    Matcher pair = PAIR.matcher(text);
    int end = 0;
    while (pair.find()) {
      if (!LibpqParameters.isKnown(pair.group(1))) {
        // The name may be the second word of a password that lacks its quotes.
        throw invalid("has a name that is no parameter of libpq", pair.start(1));
      }
      String value = Objects.requireNonNullElse(pair.group(2), pair.group(3));
      parameters.put(pair.group(1), value.replaceAll("(?s)\\\\(.)", "$1"));
      end = pair.end();
    }
    if (!text.substring(end).isBlank()) {
      throw invalid("is not a list of name=value", end);
    }
    parameters.values().removeIf(String::isEmpty);
    return parameters;
  }

  private static UsageException invalid(String fault, int index) {
    return new UsageException(
        "The connection string %s, at character %d. Write it as host=localhost dbname='my shop'."
            .formatted(fault, index + 1));
  }
}

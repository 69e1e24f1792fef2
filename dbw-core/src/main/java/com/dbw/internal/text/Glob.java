package com.dbw.internal.text;

import java.util.regex.Pattern;

/** A name in which {@code *} stands for any text and {@code ?} for one character. */
public final class Glob {
  private Glob() {}

  /** Tells whether a name has a wildcard. */
  public static boolean isGlob(String text) {
    return text.contains("*") || text.contains("?");
  }

  /** Returns the equivalent regular expression. */
  public static String toRegex(String glob) {
    return Pattern.quote(glob.replaceAll("\\*+", "*"))
        .replace("*", "\\E.*\\Q")
        .replace("?", "\\E.\\Q");
  }

  public static Pattern compile(String regex, boolean ignoreCase) {
    return Pattern.compile(
        regex, Pattern.DOTALL | (ignoreCase ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0));
  }
}

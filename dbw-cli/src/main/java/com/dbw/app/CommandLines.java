package com.dbw.app;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the commands that dbw suggests, so that they can be pasted into a POSIX shell. */
final class CommandLines {
  /** The password between a user's name and the host, as PostgreSQL and Oracle write it. */
  private static final Pattern LOGIN_PASSWORD =
      Pattern.compile("(?s)(://[^/:@?]*):.*(?=@[^@]*$)|(^[\\w:]+:[^/:@]+)/[^/].*(?=@[^@]*$)");

  private static final Pattern SECRET_PARAMETER =
      Pattern.compile("(?is).*[?&;][^=&;]*(pass|pwd|secret|token|%)[^=&;]*=.*");

  private CommandLines() {}

  static String of(List<String> words) {
    return words.stream().map(CommandLines::quoted).collect(Collectors.joining(" "));
  }

  /** dbw asks for a password that is left out. A URL with one among its parameters is not shown. */
  static String withoutPassword(String url) {
    return SECRET_PARAMETER.matcher(url).matches()
        ? "URL"
        : LOGIN_PASSWORD.matcher(url).replaceFirst("$1$2");
  }

  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

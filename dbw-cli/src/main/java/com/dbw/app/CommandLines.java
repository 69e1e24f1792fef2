package com.dbw.app;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Writes the commands that dbw suggests, so that they can be pasted into a POSIX shell. */
final class CommandLines {
  /** A login as PostgreSQL and Oracle write it: what precedes the password, and what follows it. */
  private static final Pattern LOGIN =
      Pattern.compile(
          "(?:([\\w+:]+://[^/:@?]*)(?::[^/@?]*)?|([\\w:]+:[^/:@]*)(?:/[^/@]*)?)(@[^@]*)");

  private static final Pattern SECRET_PARAMETER =
      Pattern.compile("(?is).*[?&;][^=&;]*(pass|pwd|secret|token|%)[^=&;]*=.*|.*password\\s*=.*");

  private CommandLines() {}

  static String of(List<String> words) {
    return words.stream().map(CommandLines::quoted).collect(Collectors.joining(" "));
  }

  /**
   * Leaves out a URL's password, which dbw then asks for. Where it is not plain which part that is,
   * the word URL stands for the whole.
   */
  static String withoutPassword(String url) {
    Matcher login = LOGIN.matcher(url);
    if (SECRET_PARAMETER.matcher(url).matches() || (url.contains("@") && !login.matches())) {
      return "URL";
    }
    return url.contains("@") ? login.replaceFirst("$1$2$3") : url;
  }

  private static String quoted(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}

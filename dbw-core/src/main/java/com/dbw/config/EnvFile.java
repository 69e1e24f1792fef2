package com.dbw.config;

import com.dbw.UsageException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one variable from a {@code .env} file, by the rules that Docker Compose and the dotenv
 * libraries of Node, Python and Ruby share. Lines about other variables cannot make it fail.
 */
public final class EnvFile {
  /** A quoted value may span lines. An unquoted one ends at a # that follows white space. */
  private static final Pattern ASSIGNMENT =
      Pattern.compile(
          "(?m)^\\h*+(?:export\\h++)?([\\w.-]++)\\h*+=\\h*+"
              + "(?:'([^']*+)'|\"((?:[^\"\\\\]|\\\\.)*+)\"|(.*))");

  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)(?::?-([^}]*))?}");

  private final Path file;
  private final Map<String, String> environment;

  /** The latest assignment of each variable so far. */
  private final Map<String, Assignment> assignments = new HashMap<>();

  /**
   * A variable's value.
   *
   * @param fault why the value cannot be used, if it cannot
   */
  private record Assignment(String value, @Nullable String fault) {}

  private EnvFile(Path file, Map<String, String> environment) {
    this.file = file;
    this.environment = environment;
  }

  /**
   * Returns the last value that the file gives a variable, unless that is empty.
   *
   * @param environment where <code>${NAME}</code> is looked up, before the file's earlier lines
   * @throws UsageException if the file cannot be read, or the value is incomplete
   */
  public static Optional<String> value(Path file, String name, Map<String, String> environment) {
    EnvFile env = new EnvFile(file, environment);
    Matcher line = ASSIGNMENT.matcher(TextFile.read(file));
    while (line.find()) {
      env.assignments.put(line.group(1), env.read(line));
    }
    Assignment found = env.assignments.getOrDefault(name, new Assignment("", null));
    if (found.fault() != null) {
      throw new UsageException("%s: %s %s".formatted(env.file, name, found.fault()));
    }
    return Optional.of(found.value()).filter(value -> !value.isEmpty());
  }

  private Assignment read(Matcher line) {
    if (line.group(2) != null) {
      return new Assignment(line.group(2), null);
    } else if (line.group(3) != null) {
      return expand(line.group(3).replaceAll("\\\\([\"\\\\])", "$1"));
    }
    String value = line.group(4).replaceFirst("(^|\\h)#.*", "").replace('\u00a0', ' ').strip();
    return value.matches("['\"\u2018\u201c].*")
        ? new Assignment("", "has a quote that is not closed, or not a plain one. Correct it.")
        : expand(value);
  }

  private Assignment expand(String text) {
    StringBuilder value = new StringBuilder();
    Matcher reference = REFERENCE.matcher(text);
    while (reference.find()) {
      String name = reference.group(1);
      Assignment earlier =
          environment.containsKey(name)
              ? new Assignment(Objects.requireNonNull(environment.get(name)), null)
              : assignments.get(name);
      if (reference.group(2) != null && (earlier == null || earlier.value().isEmpty())) {
        earlier = new Assignment(reference.group(2), null);
      }
      if (earlier == null || earlier.fault() != null) {
        return new Assignment("", "uses ${%s}, which has no value. Set it first.".formatted(name));
      }
      reference.appendReplacement(value, Matcher.quoteReplacement(earlier.value()));
      if (value.length() > TextFile.MOST_BYTES) {
        return new Assignment("", "grows beyond 1 MB. Shorten it.");
      }
    }
    return new Assignment(reference.appendTail(value).toString(), null);
  }
}

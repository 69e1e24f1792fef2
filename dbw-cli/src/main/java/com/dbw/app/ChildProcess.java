package com.dbw.app;

import com.dbw.DbwException;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The command of {@code dbw run}. It gets the caller's arguments and environment, byte for byte.
 */
final class ChildProcess {
  /** Turns octal escapes back into bytes, and runs the result. The dot protects final newlines. */
  private static final String UNESCAPE =
      """
      for dbw_word do
        dbw_word=$(printf '%b.' "$dbw_word"); shift; set -- "$@" "${dbw_word%.}"
      done
      exec "$@"
      """;

  /** What a shell may set, change or drop on the way. */
  private static final Set<String> SHELL_VARIABLES =
      Set.of(
          "_",
          "IFS",
          "LINENO",
          "OLDPWD",
          "OPTIND",
          "PPID",
          "PS1",
          "PS2",
          "PS4",
          "PWD",
          "SHLVL",
          "dbw_word");

  private ChildProcess() {}

  /** Runs it to its end, with some more variables, and returns its status. */
  static int run(
      List<String> command, Map<String, String> variables, boolean sharesOutput, Console console) {
    Map<String, String> environment = new LinkedHashMap<>(Invocation.callerEnvironment());
    environment.putAll(variables);
    ProcessBuilder builder = builder(command, environment).inheritIO();
    if (!sharesOutput) { // a format that a program reads keeps standard output to itself
      builder.redirectOutput(Redirect.PIPE);
    }
    try {
      console.onlyCleanUpFollows();
      Process process = builder.start();
      // After Ctrl-C, what the command has done so far is still shown, and undone.
      console.onInterrupt(process::destroy, Duration.ofMinutes(10));
      process.getInputStream().transferTo(console.err());
      return process.onExit().join().exitValue();
    } catch (IOException e) {
      throw new DbwException(
          "Cannot run '%s'. Check that it is on the PATH, and executable."
              .formatted(command.get(0)),
          e);
    }
  }

  /** Java passes on the bytes of inherited variables, so only those that differ are set. */
  private static ProcessBuilder builder(List<String> command, Map<String, String> environment) {
    ProcessBuilder builder = new ProcessBuilder(command);
    Map<String, String> inherited = Invocation.jvmEnvironment();
    inherited.keySet().stream()
        .filter(name -> !environment.containsKey(name))
        .forEach(builder.environment()::remove);
    Map<String, String> unencodable = new LinkedHashMap<>();
    environment.forEach(
        (name, value) -> {
          if (!value.equals(inherited.get(name))) {
            (isEncodable(name + value) ? builder.environment() : unencodable).put(name, value);
          }
        });
    return unencodable.isEmpty() && command.stream().allMatch(ChildProcess::isEncodable)
        ? builder
        : builder.command(throughShell(command, environment, unencodable.keySet()));
  }

  /** Java 17 encodes in the default charset, and later versions in the locale's. */
  private static boolean isEncodable(String text) {
    return File.separatorChar == '\\'
        || (!NativeText.hasEscapes(text)
            && Arrays.equals(
                text.getBytes(NativeText.CHARSET), text.getBytes(Charset.defaultCharset())));
  }

  /**
   * Returns a command line in ASCII that runs the command: sh restores the bytes, and env the
   * variables that did not get through Java or sh. Each program replaces the one before it.
   */
  private static List<String> throughShell(
      List<String> command, Map<String, String> environment, Set<String> unencodable) {
    List<String> words = new ArrayList<>(List.of("/usr/bin/env"));
    SHELL_VARIABLES.forEach(name -> words.addAll(List.of("-u", name)));
    words.add("--");
    environment.forEach(
        (name, value) -> {
          if (unencodable.contains(name)
              || SHELL_VARIABLES.contains(name)
              || !name.matches("[A-Za-z_]\\w*")) {
            words.add(name + "=" + value);
          }
        });
    if (command.get(0).contains("=")) { // env would take it for a variable
      words.addAll(List.of("nice", "-n", "0"));
    }
    words.addAll(command);
    List<String> line = new ArrayList<>(List.of("/bin/sh", "-c", UNESCAPE, "dbw"));
    words.forEach(word -> line.add(escape(word)));
    return line;
  }

  private static String escape(String word) {
    StringBuilder text = new StringBuilder();
    for (byte b : NativeText.encode(word)) {
      text.append(b < 0 || b == '\\' ? "\\0%03o".formatted(b) : Character.toString(b));
    }
    return text.toString();
  }
}

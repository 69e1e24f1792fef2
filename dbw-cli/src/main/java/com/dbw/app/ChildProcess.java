package com.dbw.app;

import com.dbw.DbwException;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The command that {@code dbw run} runs. */
final class ChildProcess {
  private ChildProcess() {}

  /** Runs it to its end, with dbw's environment and some more variables, and returns its status. */
  static int run(
      List<String> command, Map<String, String> variables, boolean sharesOutput, Console console) {
    try {
      ProcessBuilder builder = new ProcessBuilder(command).inheritIO();
      builder.environment().putAll(variables);
      // A format that a program reads keeps standard output to itself.
      console.onlyCleanUpFollows();
      Process process = (sharesOutput ? builder : builder.redirectOutput(Redirect.PIPE)).start();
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
}

package com.dbw.app;

import com.dbw.History;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.feed.View;
import com.dbw.internal.text.Moments;
import java.util.List;

/** {@code dbw mark}. It starts capture too, since a mark is of no use without what follows it. */
final class MarkCommand implements Command {

  @Override
  public String name() {
    return "mark";
  }

  @Override
  public String operands() {
    return "TARGET NAME";
  }

  @Override
  public String summary() {
    return "Names this moment, for --since and reset.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.TARGETS;
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw mark -c shop.yml before-import", "dbw -c shop.yml --since before-import -o");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    String name = markOf(arguments);
    try (Session session = targetsOf(arguments, console).connect(View.ALL)) {
      session.requireAllReachable();
      session.start();
      for (History history : session.histories()) {
        console.tell(
            "%s: Marked '%s' after No. %d. The triggers stay until 'dbw purge'."
                .formatted(history.database().name(), name, history.mark(name)));
      }
    }
    return Dbw.DONE;
  }

  /** Returns the last operand, which must be a mark's name. */
  static String markOf(Arguments arguments) {
    List<String> operands = arguments.operands();
    String name = operands.isEmpty() ? "" : operands.get(operands.size() - 1);
    // Else a connection string would be stored as a mark, with its password.
    boolean isOnlyATarget =
        operands.size() == 1
            && Targets.isUrl(name)
            && Flag.TARGETS.stream().noneMatch(arguments::has);
    if (!Moments.isMarkName(name) || name.contains(":") || isOnlyATarget) {
      throw new UsageException(
          "Name the mark, as in: dbw mark clean, or dbw reset clean. A name starts with a letter and has no colon. The target comes before it.");
    }
    return name;
  }

  /** Returns the targets, which come before the mark's name. */
  static Targets targetsOf(Arguments arguments, Console console) {
    List<String> operands = arguments.operands();
    return new Targets(arguments, operands.subList(0, operands.size() - 1), console);
  }
}

package com.dbw.app;

import com.dbw.Reset;
import com.dbw.Session;
import com.dbw.feed.View;
import com.dbw.internal.text.Words;
import java.util.List;

/** {@code dbw reset}. */
final class ResetCommand implements Command {

  @Override
  public String name() {
    return "reset";
  }

  @Override
  public String operands() {
    return "TARGET MARK";
  }

  @Override
  public String summary() {
    return "Puts rows and sequences back to a mark, whoever wrote.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(Flag.TARGETS, List.of(Flag.ROWS_ONLY, Flag.YES));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw mark -c shop.yml clean        once",
        "dbw reset -c shop.yml clean -y    as often as you like");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    String mark = MarkCommand.markOf(arguments);
    try (Session session = MarkCommand.targetsOf(arguments, console).connect(View.ALL);
        Reset reset =
            arguments.has(Flag.ROWS_ONLY) ? session.resetRows(mark) : session.reset(mark)) {
      String question =
          "Put %s back to '%s'? That takes back %s, whoever wrote."
              .formatted(session.triggers().get(0).place(), mark, describe(reset));
      if (!Confirmation.isGiven(question, arguments, console)) {
        console.tell("Nothing was reset. Answer y, or add -y.");
        return Dbw.FAILED;
      }
      long total = reset.summary().total();
      try (ProgressBar bar = new ProgressBar(console, "Resetting", total)) {
        reset.apply(done -> bar.show(Math.min(done, total)));
      }
      console.tell("Reset to '%s': took back %s.".formatted(mark, describe(reset)));
      if (reset.notices().stream().anyMatch(notice -> notice.change() != null)) {
        console.tell("The schema stays as it is:");
      }
      reset.notices().forEach(console::tell);
    }
    return Dbw.DONE;
  }

  private static String describe(Reset reset) {
    long total = reset.summary().total();
    return "%s%s and %s"
        .formatted(
            Words.count(total, "operation"),
            total == 0 ? "" : " (" + reset.summary() + ")",
            Words.count(reset.sequences().size(), "sequence"));
  }
}

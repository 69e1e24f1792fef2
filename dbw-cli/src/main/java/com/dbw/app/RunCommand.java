package com.dbw.app;

import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.UndoRefusedException;
import com.dbw.UsageException;
import com.dbw.feed.View;
import com.dbw.internal.session.Interval;
import com.dbw.internal.session.Session;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.ReplayBuffer;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** {@code dbw run}. It exits with the command's status, unless dbw itself fails. */
final class RunCommand implements Command {
  private static final Flag NET =
      Flag.of("net", null, "Fold each row's changes into first and last state");
  private static final Flag UNDO = Flag.of("undo", null, "Take the changes back afterwards");

  @Override
  public String name() {
    return "run";
  }

  @Override
  public String operands() {
    return "TARGET -- COMMAND...";
  }

  @Override
  public String summary() {
    return "Runs a command, and shows what was committed meanwhile.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(NET, UNDO),
        Flag.FILTERS,
        Flag.COLUMNS,
        List.of(Flag.QUERY),
        Flag.LOOKS,
        List.of(Flag.CAPTURE, Flag.CLEAN, Flag.KEEP));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw run -c shop.yml -- ./import-prices.sh",
        "dbw run -c shop.yml --net --undo -- curl -X POST localhost:8080/checkout");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (arguments.rest().isEmpty()) {
      throw noCommand();
    }
    Display display = new Display(arguments, console);
    View view = display.view();
    Ending ending = new Ending(arguments, console);
    try (Session session = new Targets(arguments, console).watch(view)) {
      session.requireAll();
      session.inspect(new Selection.Nothing());
      Display.Origin origin = WatchCommand.origin(session, false);
      Output output = display.open(origin);
      HistoryUndo undoing = arguments.has(UNDO) ? session.undoing() : null;
      boolean first = !session.fresh().isEmpty();
      try (Interval interval = begin(session, ending)) {
        int status = ChildProcess.run(arguments.rest(), Map.of(), display.isText(), console);
        interval.end();
        try {
          display.summarize(interval.show(output, arguments.has(NET)), origin);
        } catch (UncheckedIOException e) {
          if (!Console.isClosedPipe(e)) {
            throw e;
          }
        } finally {
          // What was asked to be taken back is, whether or not it could be shown.
          if (undoing != null) {
            undo(undoing, interval, view, console);
          }
        }
        return status;
      } finally {
        ending.end(session, first);
      }
    }
  }

  static UsageException noCommand() {
    return new UsageException("Give the command after --, as in: dbw run -c shop.yml -- ./test.sh");
  }

  private static void undo(HistoryUndo undoing, Interval interval, View view, Console console) {
    try (ReplayBuffer recording = undoing.recording()) {
      interval.record(recording);
      try {
        if (!view.filter().namesWriter()) {
          recording.requireOneWriter("Say whose with --user, --app or --tag.");
        }
        UndoCommand.apply(undoing, recording, console);
      } catch (UndoRefusedException e) {
        // Running the command again, with other flags, would leave this run's changes behind.
        String next = " The command's changes stay. For 'dbw undo', they are --no %s.";
        throw new UndoRefusedException(
            e.reason() + recording.numbers().map(next::formatted).orElse(""), e);
      }
    }
  }

  private static Interval begin(Session session, Ending ending) {
    ending.start(session, true);
    return new Interval(session);
  }
}

package com.dbw.app;

import com.dbw.Output;
import com.dbw.Recording;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Summary;
import com.dbw.UsageException;
import com.dbw.feed.View;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** {@code dbw run}. It exits with the command's status, unless dbw itself fails. */
final class RunCommand implements Command {
  private static final Flag UNDO =
      Flag.of("undo", null, "Take the command's changes back afterwards");
  private static final Flag ANYONE =
      Flag.of("anyone", null, "With --undo, take back what anyone wrote meanwhile");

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
        List.of(Flag.NET, UNDO, ANYONE, Flag.ROWS_ONLY, RunSnapshot.EXPECT, RunSnapshot.ACCEPT),
        Flag.FILTERS,
        Flag.COLUMNS,
        List.of(Flag.QUERY),
        Flag.DISPLAY,
        List.of(Flag.CAPTURE, Flag.CLEAN, Flag.KEEP));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw run -c shop.yml -- ./import-prices.sh",
        "dbw run -c shop.yml --expect checkout.snapshot --undo -- node checkout.js",
        "dbw run -c shop.yml --undo --app shop -- curl -X POST localhost:8080/checkout");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (arguments.rest().isEmpty()) {
      throw noCommand();
    }
    if (arguments.has(ANYONE) && !arguments.has(UNDO)) {
      throw new UsageException("--anyone goes with --undo. Without that, all changes are shown.");
    }
    if (arguments.has(Flag.ROWS_ONLY) && !arguments.has(UNDO)) {
      throw new UsageException("--rows-only goes with --undo.");
    }
    List.of(Flag.USER, Flag.APP, Flag.TAG)
        .forEach(writer -> arguments.requireAtMostOne(List.of(ANYONE, writer)));
    Display display = new Display(arguments, console);
    RunSnapshot snapshot = RunSnapshot.of(arguments, console, display).orElse(null);
    View view = display.view();
    ExitCleanup exit = new ExitCleanup(arguments, console);
    Targets targets = new Targets(arguments, console);
    boolean namesWriters = arguments.has(ANYONE) || view.filter().namesWriter();
    RunUndo undo =
        arguments.has(UNDO) ? new RunUndo(namesWriters, targets, arguments, console) : null;
    try (Session session = targets.watch(view)) {
      session.requireAllReachable();
      session.plan(new Selection.Nothing());
      Display.Origin origin = Display.Origin.of(session, false);
      Output output = display.open(origin);
      if (undo != null) {
        RunUndo.check(session);
      }
      // With a URL, the user expects dbw to leave.
      boolean mentionKept =
          !ExitCleanup.notInstalled(session).isEmpty() || targets.files().isEmpty();
      try (Recording recording = record(session, exit)) {
        Map<String, String> variables = undo == null ? Map.of() : undo.variables();
        Instant start = Instant.now();
        int status = ChildProcess.run(arguments.rest(), variables, display.isText(), console);
        recording.end();
        try {
          try {
            Summary shown =
                ReadingProgress.during(
                    console,
                    session,
                    () ->
                        arguments.has(Flag.NET)
                            ? recording.showNet(output)
                            : recording.show(output));
            display.summarize(shown, origin);
          } catch (UncheckedIOException e) {
            if (!Console.isClosedPipe(e)) {
              throw e;
            }
          }
          return snapshot == null ? status : snapshot.check(session, recording, start, status);
        } finally {
          // The changes are taken back even if they could not be shown.
          if (undo != null) {
            undo.apply(recording);
          }
        }
      } finally {
        exit.end(session.triggers(), mentionKept);
      }
    }
  }

  static UsageException noCommand() {
    return new UsageException("Give the command after --, as in: dbw run -c shop.yml -- ./test.sh");
  }

  private static Recording record(Session session, ExitCleanup exit) {
    exit.start(session, session::start);
    return session.record();
  }
}

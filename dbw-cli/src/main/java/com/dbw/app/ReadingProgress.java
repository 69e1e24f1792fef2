package com.dbw.app;

import com.dbw.History;
import com.dbw.Session;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Supplier;

/**
 * Shows on a terminal that a long reading of the history is under way. It ends with the first
 * output, which would share the screen with it, unless that goes to a file.
 */
final class ReadingProgress extends TimerTask {
  private static final String TASK = "Reading the history";
  private static final long DELAY_MS = 1000;
  private static final long PERIOD_MS = 250;

  private final Console console;
  private final List<History> histories;
  private final long start = System.nanoTime();
  private boolean hasEnded;

  private ReadingProgress(Console console, Session session) {
    this.console = console;
    this.histories = session.sources().stream().flatMap(each -> each.history().stream()).toList();
  }

  static void run(Console console, Session session, Runnable work) {
    var unused =
        during(
            console,
            session,
            () -> {
              work.run();
              return true;
            });
  }

  static <T> T during(Console console, Session session, Supplier<T> work) {
    ReadingProgress progress = new ReadingProgress(console, session);
    Timer timer = new Timer("dbw-progress", true);
    timer.schedule(progress, DELAY_MS, PERIOD_MS);
    if (!Files.isRegularFile(Path.of("/dev/stdout"))) {
      console.beforeOutput(progress::end);
    }
    try {
      return work.get();
    } finally {
      timer.cancel();
      progress.end();
    }
  }

  @Override
  public synchronized void run() {
    if (!hasEnded && Screen.errIsTerminal()) {
      OptionalDouble done =
          histories.stream().flatMapToDouble(each -> each.progress().stream()).average();
      console.redraw(
          done.isPresent()
              ? ProgressBar.line(TASK, done.getAsDouble())
              : TASK + ", " + (System.nanoTime() - start) / 1_000_000_000 + " s");
    }
  }

  private synchronized void end() {
    if (!hasEnded) {
      hasEnded = true;
      console.eraseProgress();
    }
  }
}

package com.dbw.app;

import java.time.Duration;

/** A bar on standard error, if that is a terminal and the work takes a while. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 20;
  private static final Duration BETWEEN_DRAWS = Duration.ofMillis(200);

  private final Console console;
  private final String task;
  private final long total;
  private long lastDraw = System.nanoTime();
  private boolean drawn;

  ProgressBar(Console console, String task, long total) {
    this.console = console;
    this.task = task;
    this.total = Math.max(total, 1);
  }

  void show(long done) {
    if (System.nanoTime() - lastDraw > BETWEEN_DRAWS.toNanos() && Screen.errIsTerminal()) {
      int percent = (int) (100.0 * Math.min(done, total) / total);
      int filled = percent * WIDTH / 100;
      console.redraw(
          task + " [" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + percent + "%");
      lastDraw = System.nanoTime();
      drawn = true;
    }
  }

  @Override
  public void close() {
    if (drawn) {
      console.redraw("");
    }
  }
}

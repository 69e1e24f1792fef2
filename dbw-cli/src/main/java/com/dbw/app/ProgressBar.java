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
      console.redraw(line(task, (double) done / total));
      lastDraw = System.nanoTime();
      drawn = true;
    }
  }

  /** Returns the line for a task of which a part, from 0 to 1, is done. */
  static String line(String task, double done) {
    int percent = (int) (100 * Math.min(done, 1));
    int filled = percent * WIDTH / 100;
    return task + " [" + "#".repeat(filled) + ".".repeat(WIDTH - filled) + "] " + percent + "%";
  }

  @Override
  public void close() {
    if (drawn) {
      console.redraw("");
    }
  }
}

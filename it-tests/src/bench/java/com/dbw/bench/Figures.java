package com.dbw.bench;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Takes medians, and prints each result as a table row, also to {@code target/bench.md}. */
final class Figures {
  private static final Path FILE = Path.of("target", "bench.md");
  private static boolean begun;

  private Figures() {}

  /** Work that is timed. */
  interface Work {
    void run() throws Exception;
  }

  static double millis(Work work) throws Exception {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  static double median(List<Double> samples) {
    List<Double> sorted = samples.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** Takes turns among the rivals, so that noise falls on all alike, and returns their medians. */
  static List<Double> medians(int rounds, List<Callable<Double>> rivals) throws Exception {
    List<List<Double>> samples = new ArrayList<>();
    rivals.forEach(rival -> samples.add(new ArrayList<>()));
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < rivals.size(); i++) {
        samples.get(i).add(rivals.get(i).call());
      }
    }
    return samples.stream().map(Figures::median).toList();
  }

  /**
   * Reports dbw beside a peer, in a unit where less is better.
   *
   * @param target how many times better than the peer dbw should be
   */
  static void versus(
      String measure, String unit, double dbw, String peer, double theirs, double target) {
    double ratio = theirs / dbw;
    row(
        measure,
        amount(dbw, unit),
        peer + ": " + amount(theirs, unit),
        amount(ratio, "x"),
        amount(target, "x"),
        ratio >= target);
  }

  /** Reports a figure that has an upper limit. */
  static void within(String measure, String unit, double dbw, double limit) {
    row(measure, amount(dbw, unit), "", "", "at most " + amount(limit, unit), dbw <= limit);
  }

  /** Reports a figure without a target. */
  static void note(String measure, String unit, double dbw) {
    row(measure, amount(dbw, unit), "", "", "", true);
  }

  private static String amount(double value, String unit) {
    double size = Math.abs(value);
    String digits =
        String.format(Locale.ROOT, size >= 100 ? "%,.0f" : size >= 10 ? "%.1f" : "%.2f", value);
    return digits + (unit.equals("x") || unit.equals("%") ? "" : " ") + unit;
  }

  private static synchronized void row(
      String measure, String dbw, String peer, String ratio, String target, boolean met) {
    String line =
        "| "
            + String.join(" | ", measure, dbw, peer, ratio, target + (met ? "" : " **missed**"))
            + " |\n";
    System.out.print(line);
    try {
      if (!begun) {
        Files.writeString(
            FILE, "| Measure | dbw | Peer | Ratio | Target |\n|---|---|---|---|---|\n");
        begun = true;
      }
      Files.writeString(FILE, line, CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package com.dbw.internal.local;

import com.dbw.TableName;
import com.dbw.internal.local.Run.Capture;
import com.dbw.spi.Coverage;
import com.dbw.spi.Coverage.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the times between a local history's runs into pauses. */
final class RunCoverage {
  private RunCoverage() {}

  /**
   * Returns the coverage of the runs, and of the installation that follows them.
   *
   * @param present that installation's, from its start
   * @param tables gives the names that the database has now
   * @param isBetweenRuns whether the installation's own pauses count as times between runs
   */
  static Coverage of(
      Index index,
      Coverage present,
      Supplier<List<TableName>> tables,
      Instant from,
      boolean isBetweenRuns) {
    Map<TableName, Instant> resumed = new HashMap<>(present.since());
    List<Pause> pauses = new ArrayList<>();
    for (Pause pause : present.pauses()) {
      resumed.merge(pause.table(), pause.capturedSince(), (a, b) -> a.isBefore(b) ? a : b);
      pauses.add(
          new Pause(
              pause.table(), pause.capturedSince(), pause.from(), pause.until(), isBetweenRuns));
    }
    Set<TableName> existing =
        index.tables().stream().map(each -> each.definition().name()).collect(Collectors.toSet());
    if (!resumed.isEmpty() && !resumed.keySet().containsAll(existing)) {
      // The installation forgets since when it captured a table that was dropped or renamed later.
      Instant start = Collections.min(resumed.values());
      Set<TableName> now = Set.copyOf(tables.get());
      existing.stream()
          .filter(name -> !now.contains(name))
          .forEach(name -> resumed.putIfAbsent(name, start));
    }
    Stream<Capture> latestFirst =
        index.runs().stream()
            .flatMap(run -> run.contents().captures().stream())
            .sorted(Comparator.comparing(Capture::until).reversed());
    latestFirst.forEachOrdered(
        capture -> {
          Instant next = resumed.put(capture.table(), capture.from());
          if (next != null && next.isBefore(capture.until())) {
            next = capture.until(); // a restored installation dates its capture from the dump's run
          }
          // The pause of a table that is gone would last for ever.
          Instant end = existing.contains(capture.table()) ? Instant.MAX : capture.until();
          pauses.add(
              new Pause(
                  capture.table(),
                  capture.from(),
                  capture.until(),
                  next == null ? end : next,
                  true));
        });
    pauses.removeIf(pause -> pause.until().isBefore(from));
    return new Coverage(present.since(), pauses);
  }
}

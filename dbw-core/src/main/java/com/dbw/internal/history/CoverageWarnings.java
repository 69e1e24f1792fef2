package com.dbw.internal.history;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.TableName;
import com.dbw.internal.text.Words;
import com.dbw.spi.Coverage;
import com.dbw.spi.Coverage.Pause;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the tables that had no triggers for a part of the time up to {@code to}. */
record CoverageWarnings(Database database, Coverage coverage, Instant to) {
  /**
   * Returns a gap, if dbw had taken the triggers off some of these tables.
   *
   * @param wanted the tables that this watch would put triggers on. If they are still off, only
   *     these count: a table that another config has given up may never get them back
   * @param acceptsRuns whether it is only a remark if dbw had merely left between runs
   */
  Optional<Notice> gap(
      Instant from, Predicate<TableName> tables, Predicate<TableName> wanted, boolean acceptsRuns) {
    List<Pause> within = pauses(from, tables, wanted);
    return within.isEmpty() ? Optional.empty() : gapOf(within, tables, acceptsRuns);
  }

  /** Like {@link #gap}, with one for each time of overlapping pauses, dated at its start. */
  List<Notice> separateGaps(
      Instant from, Predicate<TableName> tables, Predicate<TableName> wanted) {
    List<Pause> sorted =
        pauses(from, tables, wanted).stream().sorted(Comparator.comparing(Pause::from)).toList();
    List<Notice> gaps = new ArrayList<>();
    Instant end = Instant.MIN;
    for (int first = 0, i = 0; i < sorted.size(); i++) {
      end = Collections.max(List.of(end, sorted.get(i).until()));
      if (i + 1 == sorted.size() || sorted.get(i + 1).from().isAfter(end)) {
        Notice gap = gapOf(sorted.subList(first, i + 1), tables, false).orElseThrow();
        gaps.add(
            new Notice(
                database, sorted.get(first).from(), gap.kind(), gap.cause(), null, gap.message()));
        first = i + 1;
      }
    }
    return gaps;
  }

  private List<Pause> pauses(
      Instant from, Predicate<TableName> tables, Predicate<TableName> wanted) {
    return coverage.pauses().stream()
        .filter(pause -> tables.test(pause.table()))
        .filter(pause -> pause.isOver() || wanted.test(pause.table()))
        .filter(pause -> pause.until().isAfter(from) && pause.from().isBefore(to))
        .toList();
  }

  private Optional<Notice> gapOf(
      List<Pause> within, Predicate<TableName> tables, boolean acceptsRuns) {
    List<TableName> names =
        within.stream()
            .map(Pause::table)
            .distinct()
            .sorted(Comparator.comparing(TableName::toString))
            .toList();
    Pause last = Collections.max(within, Comparator.comparing(Pause::until));
    boolean isBetweenRuns = within.stream().allMatch(Pause::isBetweenRuns);
    String fact = "%1$s had no triggers";
    if (isBetweenRuns) {
      // Usually every table is meant, and a list of them would bury the times.
      boolean isAll =
          Stream.concat(
                  coverage.since().keySet().stream(), coverage.pauses().stream().map(Pause::table))
              .filter(tables)
              .allMatch(Set.copyOf(names)::contains);
      fact = isAll ? "dbw was not recording" : "dbw was not recording %1$s";
    }
    return notice(
            Cause.TRIGGERS_OFF,
            (fact + " for a time between %2$s and %3$s. Changes made then cannot be known.")
                .formatted(
                    Words.abridged(names),
                    Words.time(Collections.min(within.stream().map(Pause::from).toList())),
                    last.isOver() ? Words.time(last.until()) : "now"))
        .map(gap -> isBetweenRuns && acceptsRuns ? gap.as(Notice.Kind.STATUS) : gap);
  }

  /** Returns a remark, if some of these tables were first watched after a time. */
  Optional<Notice> watchedLate(Instant from, Predicate<TableName> tables) {
    Map<TableName, Instant> late = new TreeMap<>(Comparator.comparing(TableName::toString));
    late.putAll(coverage.since());
    for (Pause pause : coverage.pauses()) {
      late.merge(pause.table(), pause.capturedSince(), (a, b) -> a.isBefore(b) ? a : b);
    }
    late.keySet().removeIf(tables.negate());
    late.values().removeIf(since -> !since.isAfter(from) || !since.isBefore(to));
    if (late.isEmpty()) {
      return Optional.empty();
    }
    return notice(
        Cause.PARTIAL_SELECTION,
        "Changes to %s are known only from when dbw began to watch %s, at %s."
            .formatted(
                Words.abridged(List.copyOf(late.keySet())),
                late.size() == 1 ? "it" : "each: the last one",
                Words.time(Collections.max(late.values()))));
  }

  private Optional<Notice> notice(Cause cause, String message) {
    return Optional.of(Notice.now(database, cause, null, message));
  }
}

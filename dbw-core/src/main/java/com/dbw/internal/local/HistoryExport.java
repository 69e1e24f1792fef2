package com.dbw.internal.local;

import static com.dbw.internal.local.SegmentWriter.shifted;
import static java.util.Objects.requireNonNull;

import com.dbw.Table;
import com.dbw.internal.local.Run.Capture;
import com.dbw.internal.local.Run.Contents;
import com.dbw.internal.local.Run.PlacedGap;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.Coverage;
import com.dbw.spi.HistoryTransfer.TableVersion;
import com.dbw.spi.TriggerCapture;
import com.dbw.spi.UndoLog;
import com.dbw.spi.UndoLog.StoredUndo;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Copies what an installation has stored into the last run of a local history.
 *
 * @param mask passes every table and operation, and hides what must not be written
 * @param masks the columns that it hides
 * @param base the installation's number before its first operation
 * @param isContinued whether its numbers up to {@code base} are those of this local history
 */
record HistoryExport(
    HistoryFolder folder,
    TriggerCapture capture,
    Extent extent,
    EventFilter mask,
    List<String> masks,
    long base,
    boolean isContinued) {

  /** An earlier dbw may have saved a part of the run. Only the operations after it are copied. */
  Index addTo(Index index, List<TableVersion> tables) {
    Run run = index.runOf(extent.installation()).orElseThrow();
    List<Block> blocks = new ArrayList<>(index.blocks());
    try (SegmentWriter writer =
        new SegmentWriter(
            folder, capture.log(), each -> requireNonNull(mask.apply(each)), run.shift())) {
      blocks.addAll(writer.copy(new Range(index.last() - run.shift() + 1, extent.stored().last())));
    }
    Contents contents = contents(run.shift());
    Set<Table> latest = Set.copyOf(contents.layouts());
    List<Run> runs = new ArrayList<>();
    for (Run earlier : index.runs().subList(0, index.runs().size() - 1)) {
      // Most runs have the same layouts. The latest expires last, so it keeps them for all.
      List<Table> own = new ArrayList<>(earlier.contents().layouts());
      own.removeIf(latest::contains);
      runs.add(earlier.with(earlier.contents().withLayouts(own)));
    }
    runs.add(
        new Run(
            run.installation(),
            Instant.now(),
            run.after(),
            run.shift(),
            run.changesBefore(),
            contents));
    return new Index(
        Math.max(index.last(), extent.stored().last() + run.shift()), runs, blocks, tables);
  }

  private Contents contents(long shift) {
    AuditLog log = capture.log();
    return new Contents(
        captures(),
        log.gaps().stream().map(gap -> placed(gap, shift)).toList(),
        log.schemaChanges(0, extent.lastSchemaChange(), 0).stream()
            .map(
                change ->
                    new StoredChange(
                        change.id(),
                        change.afterNo() + shift,
                        shifted(change.operations(), shift),
                        requireNonNull(mask.apply(change.notice()))))
            .toList(),
        log.undoLog().map(UndoLog::undos).orElse(List.of()).stream()
            .map(
                undo ->
                    new StoredUndo(
                        shifted(undo.own(), shift),
                        undo.takenBack().stream()
                            .filter(range -> isContinued || range.last() > base)
                            .map(range -> shifted(isContinued ? range : afterBase(range), shift))
                            .toList()))
            .toList(),
        List.copyOf(new LinkedHashSet<>(log.layouts())),
        log.ancestors(),
        masks);
  }

  private Range afterBase(Range range) {
    return new Range(Math.max(range.first(), base + 1), range.last());
  }

  /** A table that another dbw still watches counts as captured up to this moment. */
  private List<Capture> captures() {
    Coverage coverage = capture.installation().coverage(Instant.EPOCH);
    List<Capture> captures = new ArrayList<>();
    coverage
        .pauses()
        .forEach(
            pause -> captures.add(new Capture(pause.table(), pause.capturedSince(), pause.from())));
    coverage
        .since()
        .forEach((table, since) -> captures.add(new Capture(table, since, extent.now())));
    return captures;
  }

  private PlacedGap placed(Gap gap, long shift) {
    long firstReached =
        Bisection.first(
            base + 1,
            gap.afterNo() + 1,
            no ->
                capture.installation().gapsReachingBackTo(no).stream()
                    .anyMatch(other -> other.id().equals(gap.id())));
    return new PlacedGap(
        new Gap(gap.id(), gap.afterNo() + shift, gap.notice()), firstReached - 1 + shift);
  }
}

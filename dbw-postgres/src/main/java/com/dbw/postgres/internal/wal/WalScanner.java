package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalReader;
import com.dbw.postgres.internal.wal.log.WalReader.Cause;
import com.dbw.postgres.internal.wal.log.WalReader.Stop;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.log.WalSegments;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;

/** Reads a whole log once, and finds its unbroken stretches and the gaps between them. */
final class WalScanner {
  private final WalSegments segments;
  private final ProgressReporter meter;
  private final List<ContiguousWal> stretches = new ArrayList<>();
  private final List<WalGap> gaps = new ArrayList<>();

  /** Takes the records. It may throw {@link UndecodableException}, which makes a gap. */
  @FunctionalInterface
  interface Visitor {
    void commit(long lsn, CommitRecord commit);

    default void other(WalRecord record) {}

    default void gap() {}
  }

  WalScanner(WalSegments segments, DoubleConsumer progress) {
    this.segments = segments;
    long last = Math.min(segments.end(), segments.byStart().lastKey() + segments.size());
    this.meter = new ProgressReporter(segments.byStart().firstKey(), last, progress);
  }

  void run(Visitor visitor) {
    WalReader reader = new WalReader(segments, true);
    for (long at = segments.byStart().firstKey(); at >= 0; ) {
      ContiguousWal stretch = new ContiguousWal(at);
      reader.seek(at);
      Stop stop = read(reader, stretch, visitor);
      if (stretch.end() > stretch.start()) {
        stretches.add(stretch);
      }
      at = stop.cause() == Cause.END ? -1 : reader.nextPage(Math.max(at, stop.position()) + 1);
      if (at >= 0 || !isNaturalEnd(stop, reader.hasPartOfRecord())) {
        gaps.add(WalGap.of(segments, stop, at));
        visitor.gap();
      }
    }
  }

  List<ContiguousWal> stretches() {
    return stretches;
  }

  List<WalGap> gaps() {
    return gaps;
  }

  /** Returns the position after the last record, or 0. */
  long end() {
    return stretches.isEmpty() ? 0 : stretches.get(stretches.size() - 1).end();
  }

  /** Returns a transaction id with its epoch, from any checkpoint; or 0. */
  long nextXid() {
    return stretches.stream().mapToLong(ContiguousWal::nextXid).max().orElse(0);
  }

  private Stop read(WalReader reader, ContiguousWal stretch, Visitor visitor) {
    for (WalRecord record = reader.next(); record != null; record = reader.next()) {
      try {
        stretch.learn(record);
        if (CommitRecord.isOne(record)) {
          CommitRecord commit = CommitRecord.of(record);
          stretch.add(commit);
          visitor.commit(record.lsn(), commit);
        } else {
          visitor.other(record);
        }
      } catch (UndecodableException e) {
        return new Stop(record.lsn(), Cause.DAMAGED);
      }
      stretch.extendTo(reader.position());
      meter.reached(record.lsn());
    }
    return reader.stop();
  }

  /**
   * Tells whether a stop with no valid page after it is how a whole log ends. Copied files do not
   * record their end: after the last record come zeros, a recycled segment's old pages, or no
   * further file. An archive's last segment may end inside a record, but any other record that
   * breaks off may have been followed by commits.
   */
  private boolean isNaturalEnd(Stop stop, boolean isInsideRecord) {
    return switch (stop.cause()) {
      case END -> true;
      case MISSING, UNWRITTEN, RECYCLED -> segments.end() == Long.MAX_VALUE && !stretches.isEmpty();
      case TRUNCATED -> !isInsideRecord && segments.name(stop.position()).endsWith(".partial");
      case DAMAGED, OVERWRITTEN, UNFINISHED -> false;
    };
  }
}

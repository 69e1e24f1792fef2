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

/** Reads a whole WAL once, and splits it into spans and the gaps between them. */
final class WalScanner {
  private final WalSegments segments;
  private final ProgressReporter progressReporter;
  private final List<WalSpan> spans = new ArrayList<>();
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
    this.progressReporter = new ProgressReporter(segments.byStart().firstKey(), last, progress);
  }

  void run(Visitor visitor) {
    WalReader reader = new WalReader(segments, true);
    for (long at = segments.byStart().firstKey(); at >= 0; ) {
      WalSpan span = new WalSpan(at);
      reader.seek(at);
      Stop stop = read(reader, span, visitor);
      if (span.end() > span.start()) {
        spans.add(span);
      }
      at = stop.cause() == Cause.END ? -1 : reader.nextPage(Math.max(at, stop.position()) + 1);
      if (at >= 0 || !isNaturalEnd(stop, reader.hasPartOfRecord())) {
        gaps.add(WalGap.of(segments, stop, at));
        visitor.gap();
      }
    }
  }

  List<WalSpan> spans() {
    return spans;
  }

  List<WalGap> gaps() {
    return gaps;
  }

  /** Returns the position after the last record, or 0. */
  long end() {
    return spans.isEmpty() ? 0 : spans.get(spans.size() - 1).end();
  }

  /** Returns a transaction id with its epoch, from any checkpoint; or 0. */
  long nextXid() {
    return spans.stream().mapToLong(WalSpan::nextXid).max().orElse(0);
  }

  private Stop read(WalReader reader, WalSpan span, Visitor visitor) {
    for (WalRecord record = reader.next(); record != null; record = reader.next()) {
      try {
        span.read(record);
        if (CommitRecord.matches(record)) {
          CommitRecord commit = CommitRecord.of(record);
          span.add(commit);
          visitor.commit(record.lsn(), commit);
        } else {
          visitor.other(record);
        }
      } catch (UndecodableException e) {
        return new Stop(record.lsn(), Cause.DAMAGED);
      }
      span.extendTo(reader.position());
      progressReporter.reached(record.lsn());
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
      case MISSING, UNWRITTEN, RECYCLED -> segments.end() == Long.MAX_VALUE && !spans.isEmpty();
      case TRUNCATED -> !isInsideRecord && segments.name(stop.position()).endsWith(".partial");
      case DAMAGED, OVERWRITTEN, UNFINISHED -> false;
    };
  }
}

package com.dbw.postgres.internal.wal;

import com.dbw.postgres.internal.wal.log.WalFiles;
import com.dbw.postgres.internal.wal.log.WalSegments;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogMining.Commits;
import com.dbw.spi.LogMining.Segment;
import com.dbw.spi.LogRange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.DoubleConsumer;

/** One server's WAL, read from the server or from copied files. */
final class WriteAheadLog implements LogMining.Log {
  private final WalFiles files;
  private final List<WalSurvey> surveys = new ArrayList<>();

  WriteAheadLog(WalFiles files) {
    this.files = files;
  }

  @Override
  public List<Segment> segments(DoubleConsumer progress) {
    WalSegments segments = new WalSegments(files);
    Map<Long, Commits> commits = new HashMap<>();
    WalScanner scanner = new WalScanner(segments, progress);
    scanner.run(
        (lsn, commit) -> {
          long id = Integer.toUnsignedLong(commit.xid());
          commits.merge(
              segments.start(lsn),
              new Commits(1, commit.at(), commit.at(), id, id),
              WriteAheadLog::sum);
        });
    List<Segment> listed = new ArrayList<>();
    Set<Long> starts = new TreeSet<>(segments.byStart().keySet());
    scanner.gaps().forEach(gap -> starts.add(segments.start(gap.position())));
    for (long start : starts) {
      Commits own = commits.get(start);
      String remark =
          scanner.gaps().stream()
              .filter(gap -> segments.start(gap.position()) == start)
              .map(WalGap::reason)
              .findFirst()
              .orElse(start >= scanner.end() ? "is not in use" : "");
      listed.add(
          new Segment(
              segments.name(start), own == null ? null : widened(own, scanner.nextXid()), remark));
    }
    return listed;
  }

  @Override
  public LogMining.Survey survey(
      LogMining.Dictionary dictionary, LogRange range, DoubleConsumer progress) {
    WalSurvey survey =
        new WalSurvey(new WalSegments(files), (WalDictionary) dictionary, range, progress);
    surveys.add(survey);
    return survey;
  }

  @Override
  public void close() {
    surveys.forEach(WalSurvey::close);
    files.close();
  }

  private static Commits sum(Commits one, Commits other) {
    return new Commits(
        one.count() + other.count(),
        Collections.min(List.of(one.from(), other.from())),
        Collections.max(List.of(one.to(), other.to())),
        (int) (other.fromId() - one.fromId()) < 0 ? other.fromId() : one.fromId(),
        (int) (other.toId() - one.toId()) > 0 ? other.toId() : one.toId());
  }

  private static Commits widened(Commits commits, long near) {
    return new Commits(
        commits.count(),
        commits.from(),
        commits.to(),
        XidSet.withEpoch((int) commits.fromId(), near),
        XidSet.withEpoch((int) commits.toId(), near));
  }
}

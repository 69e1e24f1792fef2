package com.dbw.app;

import com.dbw.Summary;
import com.dbw.mine.Dig;
import com.dbw.mine.Findings;
import com.dbw.render.TerminalText;
import com.dbw.spi.LogMining.Commits;
import com.dbw.spi.LogMining.Segment;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** What {@code dbw wal} says of the log itself. */
final class WalReport {
  private WalReport() {}

  static void list(List<Segment> segments, Console console) {
    DateTimeFormatter clock =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS").withZone(ZoneId.systemDefault());
    String columns = "%-24s  %-23s  %-23s  %-21s  %7s  %s";
    console.print(
        columns
                .formatted("Segment", "First commit", "Last commit", "Transactions", "Commits", "")
                .strip()
            + "\n");
    for (Segment segment : segments) {
      Commits commits = segment.commits();
      String line =
          commits == null
              ? columns.formatted(segment.name(), "-", "-", "-", 0, segment.remark())
              : columns.formatted(
                  segment.name(),
                  clock.format(commits.from()),
                  clock.format(commits.to()),
                  commits.fromId() + ".." + commits.toId(),
                  commits.count(),
                  segment.remark());
      console.print(TerminalText.escape(line.strip()) + "\n");
    }
  }

  static void summarize(Dig dig, Findings findings, Console console) {
    Summary summary = findings.summary();
    console.tell(dig.extent());
    console.tell(
        summary.total() == 0
            ? "Found no changes."
            : "Found %s. %s.".formatted(Ending.count(summary.total(), "operation"), summary));
    if (dig.unattributed() > 0) {
      console.tell(
          "Unknown: the table of %s.".formatted(Ending.count(dig.unattributed(), "WAL record")));
    }
    if (findings.unknownRows() > 0) {
      console.tell(
          "Unknown: the old or new row of %s. Earlier segments may hold them."
              .formatted(Ending.count(findings.unknownRows(), "operation")));
    }
    findings
        .unknownValues()
        .forEach(
            (column, count) ->
                console.tell(
                    "Unknown: %s in %s.".formatted(column, Ending.count(count, "operation"))));
  }
}

package com.dbw.app;

import com.dbw.Summary;
import com.dbw.internal.text.Words;
import com.dbw.mine.Findings;
import com.dbw.mine.LoggedChanges;
import com.dbw.spi.LogMining.Commits;
import com.dbw.spi.LogMining.Segment;
import java.util.List;

/** What {@code dbw wal} says of the log itself. */
final class WalReport {
  private static final int WIDTH = 80;

  private WalReport() {}

  static void list(List<Segment> segments, Console console) {
    console.print(line("Segment", "First and last commit", "Transactions"));
    for (Segment segment : segments) {
      Commits commits = segment.commits();
      if (commits == null) {
        console.print(line(segment.name(), "no commits", ""));
      } else {
        console.print(
            line(
                segment.name(),
                Words.time(commits.from()),
                commits.fromId() + ".." + commits.toId()));
        console.print(line("", Words.time(commits.to()), Words.count(commits.count(), "commit")));
      }
      if (!segment.remark().isEmpty()) {
        console.print(Help.wrap("  It " + segment.remark() + ".", WIDTH, 2) + "\n");
      }
    }
  }

  static void summarize(LoggedChanges changes, Findings findings, Console console) {
    Summary summary = findings.summary();
    console.tell(changes.extent());
    console.tell(
        "Found %s.".formatted(summary.describe())
            + (summary.total() == 0 ? "" : " " + summary + "."));
    if (changes.unattributed() > 0) {
      console.tell(
          "Unknown: the table of %s.".formatted(Words.count(changes.unattributed(), "WAL record")));
    }
    if (findings.unknownRows() > 0) {
      console.tell(
          "Unknown: the old or new row of %s. Earlier segments may hold them."
              .formatted(Words.count(findings.unknownRows(), "operation")));
    }
    findings
        .unknownValues()
        .forEach(
            (column, count) ->
                console.tell(
                    "Unknown: %s in %s.".formatted(column, Words.count(count, "operation"))));
  }

  /**
   * Prints the ids that {@code --tx} needs. The text format shows none for a transaction of one
   * operation.
   */
  static void nameTransactions(LoggedChanges changes, Findings findings, Console console) {
    List<String> last = findings.lastTransactions();
    String ids = String.join(", ", last);
    String use =
        findings.mayBeUndone() && !changes.hasGapWithin()
            ? " --format undo prints the SQL that takes %s back."
            : " shows %s again.";
    if (last.size() == 1) {
      console.tell("In transaction %s. --tx %s".formatted(ids, ids) + use.formatted("it"));
    } else if (!last.isEmpty()) {
      String all =
          findings.transactions() == last.size()
              ? "In transactions %s.".formatted(ids)
              : "In %d transactions, the last being %s. --format line shows each operation's."
                  .formatted(findings.transactions(), ids);
      console.tell(all + " --tx ID" + use.formatted("one"));
    }
  }

  private static String line(String segment, String time, String transactions) {
    return "%-24s  %-23s  %s".formatted(segment, time, transactions).stripTrailing() + "\n";
  }
}

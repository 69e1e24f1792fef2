package com.dbw.render;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.internal.text.Words;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects a feed for a document that starts with its totals. It counts everything, and keeps only
 * as many rows as a reader can use.
 */
public final class Report implements Output {
  private static final int MOST_NOTICES = 1000;
  private static final int MOST_GAPS_NAMED = 10;
  private static final int MOST_MASKS_NAMED = 30;

  private final Limits limits;
  private final Consumer<Report> writer;
  private final Summary summary = new Summary();
  private final List<Entry> entries = new ArrayList<>();
  private final Set<String> databases = new LinkedHashSet<>();
  private final Set<String> masked = new LinkedHashSet<>();
  private final List<Notice> gaps = new ArrayList<>();
  private long gapCount;
  private long notices;
  private long transactions;
  private long keptRows;
  private long keptChars;
  private Instant from = Instant.MAX;
  private Instant to = Instant.MIN;
  private @Nullable Section open;

  /**
   * How much is kept.
   *
   * @param rowsPerTable of one table and kind in one transaction
   * @param chars the length of all values
   */
  public record Limits(long rowsPerTable, long rows, long chars) {
    public static final Limits NONE = new Limits(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE);
  }

  /** A transaction or a notice. */
  public sealed interface Entry {}

  /** A notice, after the transaction in which it came. */
  public record Remark(Notice notice) implements Entry {}

  /**
   * A transaction.
   *
   * @param kept its first operation, and those of the others that are within the limits
   * @param summary counts all of them
   */
  public record Section(List<Operation> kept, Summary summary) implements Entry {}

  /** Makes a report, which goes to a writer when its feed has ended. */
  public Report(Limits limits, Consumer<Report> writer) {
    this.limits = limits;
    this.writer = writer;
  }

  @Override
  public void operation(Operation operation) {
    boolean hasRoom = keptRows < limits.rows && keptChars < limits.chars;
    if (open == null) {
      open = new Section(new ArrayList<>(), new Summary());
      transactions++;
      databases.add(operation.transaction().database().name());
      if (hasRoom) {
        entries.add(open);
      }
    }
    summary.add(operation);
    from = operation.at().isBefore(from) ? operation.at() : from;
    to = operation.at().isAfter(to) ? operation.at() : to;
    open.summary.add(operation);
    if (hasRoom && countOf(open.summary, operation) <= limits.rowsPerTable) {
      open.kept.add(operation);
      keptRows++;
      inspect(operation.before());
      inspect(operation.after());
    }
  }

  private static long countOf(Summary counts, Operation like) {
    TableName table = like.table().name();
    return counts.counts().getOrDefault(table, Map.of()).getOrDefault(like.kind(), 0L);
  }

  private void inspect(@Nullable Row row) {
    for (int i = 0; row != null && i < row.values().size(); i++) {
      if (row.get(i) instanceof Value.Text value) {
        keptChars += value.text().length();
      } else if (row.get(i).isMasked()) {
        String column = TerminalText.escape(row.table().columns().get(i).name());
        masked.add(Labels.of(row.table().name()) + "." + column);
      }
    }
  }

  @Override
  public void endTransaction() {
    open = null;
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS && notice.cause() != Notice.Cause.PARTIAL_SELECTION) {
      return;
    }
    summary.add(notice);
    databases.add(notice.database().name());
    if (notice.kind() == Notice.Kind.GAP && ++gapCount <= MOST_GAPS_NAMED) {
      gaps.add(notice);
    }
    if (++notices <= Math.max(MOST_NOTICES, limits.rows)) {
      entries.add(new Remark(notice));
    }
  }

  @Override
  public void finish() {
    writer.accept(this);
  }

  /** Returns what was kept, in order. */
  public List<Entry> entries() {
    return List.copyOf(entries);
  }

  /** Returns the counts of the whole feed. */
  public Summary summary() {
    return summary;
  }

  /** Returns the names of the databases that had an event. */
  public List<String> databases() {
    return databases.stream().map(TerminalText::escape).toList();
  }

  /** Returns the totals in a sentence, with times in UTC, since readers may be anywhere. */
  public String totals() {
    if (transactions == 0) {
      return summary.schemaChanges() == 0 ? "No changes." : summary.describe() + ".";
    }
    String first = time(from);
    return "%s in %s, %s."
        .formatted(
            summary.describe(),
            Words.count(transactions, "transaction"),
            first.equals(time(to)) ? "at " + first : "from " + first + " to " + time(to));
  }

  /** Returns a time as reports give it: {@code 2027-01-02 06:58:01 UTC}. */
  public static String time(Instant at) {
    return Instant.ofEpochSecond(at.getEpochSecond()).toString().replace('T', ' ').replace("Z", "")
        + " UTC";
  }

  /** Returns the messages of the first gaps, and a count of the others. */
  public List<String> gaps() {
    List<String> messages = new ArrayList<>(gaps.stream().map(Labels::of).toList());
    if (gapCount > gaps.size()) {
      messages.add("And " + Words.count(gapCount - gaps.size(), "more gap") + ".");
    }
    return messages;
  }

  /** Returns the first columns that are masked in the kept rows, as {@code table.column}. */
  public List<String> masked() {
    return masked.stream().limit(MOST_MASKS_NAMED).toList();
  }

  /** Returns the number of operations that were kept. */
  public long kept() {
    return keptRows;
  }
}

package com.dbw.render;

import static com.dbw.render.Page.SEPARATOR;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog.Range;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of {@code dbw log}. Its lines are not wrapped, so that grep sees each entry whole. */
final class TextLog implements LogFormat {
  private static final int MOST_TABLES = 8;
  private static final Pattern TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d [\\d:.]+\\d|\\bnow\\b");

  private final LineBuffer lines;
  private final Style style;
  private final Timestamps timestamps;

  /** The last entry, if that was a gap. */
  private @Nullable Notice lastGap;

  /**
   * The gaps in a row that differ from the one written only in their times. Each run with a URL
   * leaves one, and they would bury the few transactions that pass a filter.
   */
  private int heldGaps;

  TextLog(OutputStream stream, Style style) {
    this.lines = new LineBuffer(stream);
    this.style = style;
    this.timestamps = Timestamps.local(style.zone());
  }

  @Override
  public void entry(Database database, Timeline.Entry entry) {
    Notice gap =
        entry instanceof Timeline.NoticeEntry each && each.notice().kind() == Notice.Kind.GAP
            ? each.notice()
            : null;
    if (gap != null && lastGap != null && areAlike(gap, lastGap)) {
      heldGaps++;
    } else {
      writeHeldGaps();
      write(database, entry);
    }
    lastGap = gap;
  }

  private static boolean areAlike(Notice one, Notice other) {
    return one.database().equals(other.database())
        && TIME.matcher(one.message())
            .replaceAll("")
            .equals(TIME.matcher(other.message()).replaceAll(""));
  }

  private void writeHeldGaps() {
    if (lastGap != null && heldGaps > 0) {
      String count = heldGaps == 1 ? "" : heldGaps + " more like that. The last: ";
      begin(Color.OLD, "GAP", lastGap.database(), lastGap.at());
      field(Color.OLD, count + TerminalText.escape(lastGap.message()));
      lines.endLine();
      heldGaps = 0;
    }
  }

  private void write(Database database, Timeline.Entry entry) {
    if (entry instanceof TransactionEntry transaction) {
      transaction(transaction);
    } else if (entry instanceof Timeline.MarkEntry mark) {
      begin(Color.FRAME, "Mark", database, mark.at());
      field(Color.FRAME, TerminalText.escape(mark.name()));
    } else {
      Notice notice = ((Timeline.NoticeEntry) entry).notice();
      Color color = notice.kind() == Notice.Kind.GAP ? Color.OLD : Color.CHANGE;
      String caption =
          switch (notice.kind()) {
            case GAP -> "GAP";
            case SCHEMA -> "Schema change";
            case WATCH, STATUS -> "Note";
          };
      begin(color, caption, database, notice.at());
      field(
          color,
          notice.kind() == Notice.Kind.SCHEMA
              ? Labels.of(notice)
              : TerminalText.escape(notice.message()));
    }
    lines.endLine();
  }

  private void transaction(TransactionEntry entry) {
    Transaction transaction = entry.transaction();
    Range numbers = entry.numbers();
    String caption = "No. " + numbers.first() + (numbers.size() > 1 ? ".." + numbers.last() : "");
    begin(Color.BOLD, caption, transaction.database(), transaction.at());
    String app = transaction.app();
    String who = Objects.requireNonNullElse(transaction.user(), "-");
    field(
        Color.PLAIN,
        TerminalText.escape(app == null || app.isEmpty() ? who : who + " (" + app + ")"));
    lines.text.append(Labels.fact("tag ", transaction.tag()));
    Summary summary = entry.summary();
    for (TableName table : summary.counts().keySet().stream().limit(MOST_TABLES).toList()) {
      field(Color.PLAIN, Labels.of(table) + ": " + summary.describe(table));
    }
    if (summary.counts().size() > MOST_TABLES) {
      field(Color.FAINT, Words.count(summary.counts().size() - MOST_TABLES, "more table"));
    }
  }

  private void begin(Color color, String caption, Database database, Instant at) {
    color.write(lines.text, caption, style.color());
    if (style.severalDatabases()) {
      field(Color.PLAIN, Labels.of(database));
    }
    field(Color.FAINT, timestamps.of(at));
  }

  private void field(Color color, String text) {
    color.write(lines.text.append(SEPARATOR), text, style.color());
  }

  @Override
  public void flush() {
    writeHeldGaps();
    lastGap = null;
    lines.flush();
  }
}

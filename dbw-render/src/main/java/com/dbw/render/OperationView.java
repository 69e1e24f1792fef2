package com.dbw.render;

import static com.dbw.render.Page.SEPARATOR;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.internal.cache.BoundedCache;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Draws one operation: the time since the last, its header, its statement and its row. */
final class OperationView {
  /** Room for a UUID, since the key is what people copy into their next query. */
  private static final int KEY_WIDTH = 40;

  private static final int LONGEST_REPEATED_QUERY = 1000;
  private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1000, 1};
  private static final String[] UNITS = {"d", "h", "m", "s", "ms"};

  private final Page page;
  private final Style style;
  private final RowView rows;
  private final Timestamps timestamps;
  private final BoundedCache<Table, Labels> tables = BoundedCache.byIdentity();
  private final StringBuilder header = new StringBuilder();
  private @Nullable Instant previous;
  private @Nullable String previousQuery;
  private boolean pauseDrawn;

  OperationView(Page page, Style style) {
    this.page = page;
    this.style = style;
    this.rows = new RowView(page, style);
    this.timestamps = Timestamps.local(style.zone());
  }

  /** Draws the dotted separator, once, if a pause came before the next operation. */
  void pause(Operation operation) {
    if (!pauseDrawn
        && previous != null
        && Duration.between(previous, operation.at()).compareTo(style.pause()) >= 0) {
      page.rule(Color.FAINT, '.', "");
      pauseDrawn = true;
    }
  }

  /** Lets an operation that is not drawn count as the previous one. */
  void skip(Operation operation) {
    previous = operation.at();
  }

  /** Draws an operation; inside a frame, without what the frame says. */
  void draw(Operation operation, boolean framed) {
    Labels labels = tables.find(operation.table());
    if (labels == null) {
      labels = tables.put(operation.table(), new Labels(operation.table(), rows.labelWidth()));
    }
    pause(operation);
    pauseDrawn = false;
    page.rule(Color.FAINT, '-', previous == null ? "" : elapsed(previous, operation.at()));
    previous = operation.at();
    page.paragraph(Color.BOLD, " ", "   ", header(operation, labels, framed));
    query(operation.query(), framed);
    Row row = operation.row();
    if (row != null) {
      rows.draw(operation, row, labels);
    } else {
      TableName parent = operation.table().partitionOf();
      String scope = parent == null ? "" : " of this partition of " + Labels.of(parent);
      page.paragraph(Color.OLD, "- ", "  ", "All rows" + scope + " were removed.");
    }
  }

  private String header(Operation operation, Labels labels, boolean framed) {
    Transaction transaction = operation.transaction();
    header.setLength(0);
    header.append("No. ").append(operation.no()).append(SEPARATOR);
    if (style.severalDatabases()) {
      header.append(Labels.of(transaction.database())).append(SEPARATOR);
    }
    header.append(labels.table).append(SEPARATOR).append(Labels.kindOf(operation));
    Row row = operation.row();
    List<Integer> key = operation.table().key();
    for (int i = 0; row != null && i < key.size(); i++) {
      int position = key.get(i);
      header.append(i == 0 ? SEPARATOR : ", ").append(labels.columns[position].text()).append('=');
      header.append(Cell.of(row.get(position), KEY_WIDTH).text());
    }
    timestamps.append(header.append(SEPARATOR), operation.at());
    if (!framed) {
      header.append(Labels.fact("", transaction.user()));
      header.append(Labels.fact("tag ", transaction.tag()));
    }
    return header.toString();
  }

  private void query(@Nullable String query, boolean framed) {
    // An INSERT that lists n rows would otherwise take space in proportion to n squared.
    if (query != null && query.length() > LONGEST_REPEATED_QUERY && query.equals(previousQuery)) {
      page.paragraph(Color.FAINT, " > ", " > ", "(the same statement)");
    } else if (query != null) {
      for (String line : query.strip().replace("\r\n", "\n").split("\n", -1)) {
        page.paragraph(Color.FRAME, " > ", " > ", TerminalText.escape(line.replace("\t", "  ")));
      }
    }
    previousQuery = framed ? query : null;
  }

  /** Transactions overlap and come whole, so an operation can be older than the one above it. */
  private static String elapsed(Instant from, Instant to) {
    long millis = Duration.between(from, to).abs().toMillis();
    if (millis == 0) {
      return "0ms";
    }
    StringBuilder words = new StringBuilder();
    for (int i = 0; i < UNITS.length; i++) {
      if (millis >= UNIT_MILLIS[i]) {
        words
            .append(words.length() > 0 ? " " : "")
            .append(millis / UNIT_MILLIS[i])
            .append(UNITS[i]);
        millis %= UNIT_MILLIS[i];
      }
    }
    return words.append(to.isBefore(from) ? " earlier" : "").toString();
  }
}

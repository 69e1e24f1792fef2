package com.dbw.render;

import static com.dbw.render.Page.SEPARATOR;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.cache.BoundedCache;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One line per operation or schema change, in UTF-8. Nothing is cut, so that a search finds any
 * value. Other notices are left to the caller. A failing stream gives an {@link
 * UncheckedIOException}.
 */
public final class LineFormat implements Output {
  private static final String NOTHING = "-";

  private final LineBuffer out;
  private final StringBuilder line;
  private final Style style;
  private final Timestamps timestamps;
  private final BoundedCache<Table, Labels> tables = BoundedCache.byIdentity();

  private @Nullable Transaction transaction;
  private String database = "";
  private String author = "";

  public LineFormat(OutputStream stream, Style style) {
    this.out = new LineBuffer(stream);
    this.line = out.text;
    this.style = style;
    this.timestamps = Timestamps.local(style.zone());
  }

  @Override
  public void operation(Operation operation) {
    Labels labels = tables.find(operation.table());
    if (labels == null) {
      labels = tables.put(operation.table(), new Labels(operation.table(), Integer.MAX_VALUE));
    }
    remember(operation.transaction());
    line.append("No. ").append(operation.no()).append(SEPARATOR).append(database);
    line.append(labels.table).append(SEPARATOR);
    Color.of(operation.kind()).write(line, Labels.kindOf(operation), style.color());
    line.append(SEPARATOR);
    key(operation, labels);
    timestamps.append(line.append(SEPARATOR), operation.at());
    line.append(author).append(SEPARATOR);
    values(operation, labels);
    if (operation.query() != null) {
      String query = TerminalText.escape(operation.query());
      line.append(SEPARATOR);
      out.append(query, 0, query.length());
    }
    out.endLine();
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() != Notice.Kind.SCHEMA) {
      return;
    }
    line.append(NOTHING).append(SEPARATOR).append(databaseField(notice.database()));
    line.append(notice.table() == null ? NOTHING : Labels.of(notice.table())).append(SEPARATOR);
    Color.CHANGE.write(line, "SCHEMA", style.color());
    timestamps.append(line.append(SEPARATOR + NOTHING + SEPARATOR), notice.at());
    line.append(SEPARATOR + NOTHING + SEPARATOR + NOTHING + SEPARATOR).append(Labels.of(notice));
    out.endLine();
  }

  @Override
  public void flush() {
    out.flush();
  }

  @SuppressWarnings("ReferenceEquality") // Only a cache: an equal instance is worked out again.
  private void remember(Transaction next) {
    if (next != transaction) {
      transaction = next;
      database = databaseField(next.database());
      String user = Labels.fact("", next.user());
      author = (user.isEmpty() ? SEPARATOR + NOTHING : user) + Labels.fact("tx ", next.id());
    }
  }

  private String databaseField(Database source) {
    return style.severalDatabases() ? Labels.of(source) + SEPARATOR : "";
  }

  private void key(Operation operation, Labels labels) {
    Row row = operation.row();
    List<Integer> key = operation.table().key();
    if (row == null || key.isEmpty()) {
      line.append(NOTHING);
      return;
    }
    for (int i = 0; i < key.size(); i++) {
      line.append(i == 0 ? "" : ", ").append(labels.columns[key.get(i)].text());
      value("=", row.get(key.get(i)));
    }
  }

  private void values(Operation operation, Labels labels) {
    Row row = operation.row();
    if (row == null) {
      TableName parent = operation.table().partitionOf();
      line.append(parent == null ? NOTHING : "partition of " + Labels.of(parent));
      return;
    }
    Row before = operation.before();
    // Without a key, only the unchanged columns tell which row an update hit.
    boolean all = operation.kind() != Operation.Kind.UPDATE || operation.table().key().isEmpty();
    String separator = "";
    for (int i = 0; i < labels.columns.length; i++) {
      Value value = row.get(i);
      Value old = before == null ? value : before.get(i);
      boolean differs = old != value && !old.equals(value);
      if (differs || all || value.isUnknown()) {
        line.append(separator).append(labels.columns[i].text());
        if (differs) {
          value(": ", old);
        }
        value(differs ? " -> " : "=", value);
        separator = ", ";
      }
    }
    if (separator.isEmpty()) {
      line.append(NOTHING);
    }
  }

  private void value(String prefix, Value value) {
    line.append(prefix);
    Literal.write(out, value, true, Literal.NOWHERE);
  }
}

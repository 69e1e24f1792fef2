package com.dbw.render;

import static com.dbw.render.JsonValues.quote;

import com.dbw.Column;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** One JSON object per line, in UTF-8. A failing stream gives an {@link UncheckedIOException}. */
public final class JsonFormat implements Output {
  private final Lines out;
  private final StringBuilder line;
  private final boolean withQuery;
  private final Timestamps timestamps = Timestamps.iso();
  private final TableCache<Shape> shapes = new TableCache<>();
  private final BitSet changed = new BitSet();
  private final BitSet unknown = new BitSet();
  private final BitSet masked = new BitSet();

  private @Nullable Transaction transaction;
  private String origin = "";
  private String author = "";

  /** Makes a format whose lines have a {@code query} field only if {@code withQuery}. */
  public JsonFormat(OutputStream stream, boolean withQuery) {
    this.out = new Lines(stream);
    this.line = out.text;
    this.withQuery = withQuery;
  }

  @Override
  public void operation(Operation operation) {
    Shape shape = shapes.get(operation.table());
    if (shape == null) {
      shape = shapes.put(operation.table(), new Shape(operation.table()));
    }
    remember(operation.transaction());
    unknown.clear();
    masked.clear();

    line.append("{\"no\":").append(operation.no()).append(origin);
    timestamps.append(line, operation.at());
    line.append(op(operation.kind())).append(shape.table).append(",\"key\":");
    row(shape, shape.key.length == 0 ? null : operation.row(), shape.key);
    line.append(",\"before\":");
    row(shape, operation.before(), shape.all);
    line.append(",\"after\":");
    row(shape, operation.after(), shape.all);
    changed(shape, operation);
    line.append(author);
    query(operation.query());
    if (!unknown.isEmpty()) {
      names(",\"unknown\":[", shape, unknown);
    }
    if (!masked.isEmpty()) {
      names(",\"masked\":[", shape, masked);
    }
    line.append('}');
    out.endLine();
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS) {
      return;
    }
    line.append("{\"no\":null").append(origin(notice.database().name(), null));
    timestamps.append(line, notice.at());
    line.append(notice.kind() == Notice.Kind.GAP ? "\",\"op\":\"gap\"" : "\",\"op\":\"watch\"")
        .append(table(notice.table()))
        .append(",\"key\":null,\"before\":null,\"after\":null,\"changed\":null")
        .append(author(null, null, null));
    query(null);
    line.append(",\"message\":").append(quote(notice.message())).append('}');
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
      origin = origin(next.database().name(), next.id());
      author = author(next.user(), next.app(), next.tag());
    }
  }

  private void row(Shape shape, @Nullable Row row, int[] positions) {
    if (row == null) {
      line.append("null");
      return;
    }
    line.append('{');
    String[] fields = shape.firstFields;
    for (int position : positions) {
      Value value = row.get(position);
      if (value instanceof Value.Absent absent) {
        if (absent.isUnknown()) {
          unknown.set(position);
          continue;
        }
        if (absent.isMasked()) {
          masked.set(position);
        }
      }
      line.append(fields[position]);
      JsonValues.write(out, value, shape.kinds[position]);
      fields = shape.laterFields;
    }
    line.append('}');
  }

  private void changed(Shape shape, Operation operation) {
    if (operation.kind() != Operation.Kind.UPDATE) {
      line.append(",\"changed\":null");
      return;
    }
    changed.clear();
    for (int position : shape.all) {
      if (operation.isChanged(position)) {
        changed.set(position);
      }
    }
    names(",\"changed\":[", shape, changed);
  }

  private void names(String opening, Shape shape, BitSet positions) {
    line.append(opening);
    String separator = "";
    for (int i = positions.nextSetBit(0); i >= 0; i = positions.nextSetBit(i + 1)) {
      line.append(separator).append(shape.names[i]);
      separator = ",";
    }
    line.append(']');
  }

  private void query(@Nullable String query) {
    if (withQuery) {
      line.append(",\"query\":");
      JsonValues.write(out, query);
    }
  }

  private static String op(Operation.Kind kind) {
    return switch (kind) {
      case INSERT -> "\",\"op\":\"insert\"";
      case UPDATE -> "\",\"op\":\"update\"";
      case DELETE -> "\",\"op\":\"delete\"";
      case TRUNCATE -> "\",\"op\":\"truncate\"";
    };
  }

  private static String origin(String database, @Nullable String transaction) {
    return ",\"db\":" + quote(database) + ",\"tx\":" + quote(transaction) + ",\"at\":\"";
  }

  private static String table(@Nullable TableName name) {
    return name == null
        ? ",\"schema\":null,\"table\":null"
        : ",\"schema\":" + quote(name.schema()) + ",\"table\":" + quote(name.name());
  }

  private static String author(@Nullable String user, @Nullable String app, @Nullable String tag) {
    return ",\"user\":" + quote(user) + ",\"app\":" + quote(app) + ",\"tag\":" + quote(tag);
  }

  /** The parts of a line that depend on the table alone. */
  private static final class Shape {
    final String table;
    final int[] key;
    final int[] all;
    final Column.Kind[] kinds;
    final String[] names;
    final String[] firstFields;
    final String[] laterFields;

    Shape(Table source) {
      table = table(source.name());
      key = new int[source.key().size()];
      for (int i = 0; i < key.length; i++) {
        key[i] = source.key().get(i);
      }
      int count = source.columns().size();
      all = new int[count];
      kinds = new Column.Kind[count];
      names = new String[count];
      firstFields = new String[count];
      laterFields = new String[count];
      for (int i = 0; i < count; i++) {
        all[i] = i;
        kinds[i] = source.columns().get(i).kind();
        names[i] = quote(source.columns().get(i).name());
        firstFields[i] = names[i] + ':';
        laterFields[i] = ',' + firstFields[i];
      }
    }
  }
}

package com.dbw.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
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
import java.time.Instant;
import java.util.BitSet;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One JSON object per line, in UTF-8. A failing stream gives an {@link UncheckedIOException}. */
public final class JsonFormat implements Output {
  private final JsonBuffer out;
  private final boolean withQuery;
  private final Timestamps timestamps = Timestamps.iso();
  private final StringBuilder scratch = new StringBuilder();
  private final BoundedCache<Table, Shape> shapes = BoundedCache.byIdentity();
  private final BitSet changed = new BitSet();
  private final BitSet unknown = new BitSet();
  private final BitSet masked = new BitSet();
  private final TransactionFields origin =
      new TransactionFields(each -> origin(each.database(), each.id()));
  private final TransactionFields author =
      new TransactionFields(each -> author(each.user(), each.app(), each.tag()));

  /** Makes a format whose lines have a {@code query} field only if {@code withQuery}. */
  public JsonFormat(OutputStream stream, boolean withQuery) {
    this.out = new JsonBuffer(stream);
    this.withQuery = withQuery;
  }

  @Override
  public void operation(Operation operation) {
    Shape shape = shapes.find(operation.table());
    if (shape == null) {
      shape = shapes.put(operation.table(), new Shape(operation.table()));
    }
    Transaction transaction = operation.transaction();
    changed.clear();
    unknown.clear();
    masked.clear();

    out.raw("{\"no\":");
    out.raw(Long.toString(operation.no()));
    origin.write(transaction);
    time(operation.at());
    out.raw(op(operation.kind()));
    out.raw(shape.table);
    out.raw(",\"key\":");
    row(shape, shape.key.length == 0 ? null : operation.row(), shape.key);
    out.raw(",\"before\":");
    row(shape, operation.before(), shape.all);
    out.raw(",\"after\":");
    if (operation.kind() == Operation.Kind.UPDATE) {
      updatedRow(shape, operation);
      names(",\"changed\":[", shape, changed);
    } else {
      row(shape, operation.after(), shape.all);
      out.raw(",\"changed\":null");
    }
    if (operation.found()) {
      noAuthor();
      out.raw(",\"found\":true");
    } else {
      author.write(transaction);
      query(operation.query());
    }
    if (!unknown.isEmpty()) {
      names(",\"unknown\":[", shape, unknown);
    }
    if (!masked.isEmpty()) {
      names(",\"masked\":[", shape, masked);
    }
    out.raw('}');
    out.endLine();
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS) {
      return;
    }
    out.raw("{\"no\":null");
    origin(notice.database(), null);
    time(notice.at());
    out.raw("\",\"op\":\"" + notice.kind().name().toLowerCase(Locale.ROOT) + '"');
    out.raw(table(notice.table()));
    out.raw(",\"key\":null,\"before\":null,\"after\":null,\"changed\":null");
    noAuthor();
    field(",\"message\":", notice.message());
    out.raw('}');
    out.endLine();
  }

  @Override
  public void flush() {
    out.flush();
  }

  private void origin(Database database, @Nullable String transaction) {
    field(",\"db\":", database.name());
    field(",\"tx\":", transaction);
    out.raw(",\"at\":\"");
  }

  private void time(Instant at) {
    scratch.setLength(0);
    timestamps.append(scratch, at);
    out.raw(scratch.toString());
  }

  private void author(@Nullable String user, @Nullable String app, @Nullable String tag) {
    field(",\"user\":", user);
    field(",\"app\":", app);
    field(",\"tag\":", tag);
  }

  private void noAuthor() {
    author(null, null, null);
    query(null);
  }

  private void query(@Nullable String query) {
    if (withQuery) {
      field(",\"query\":", query);
    }
  }

  private void field(String opening, @Nullable String text) {
    out.raw(opening);
    out.string(text);
  }

  private void row(Shape shape, @Nullable Row row, int[] positions) {
    if (row == null) {
      out.raw("null");
      return;
    }
    long start = out.position();
    out.raw('{');
    for (int position : positions) {
      shape.starts[position] = out.position();
      column(shape, position, row.get(position), out.position() > start + 1);
    }
    shape.starts[shape.all.length] = out.position();
    out.raw('}');
  }

  /**
   * Writes an update's new row. Unchanged values are copied from the old row's bytes, for speed.
   */
  private void updatedRow(Shape shape, Operation update) {
    Row before = Objects.requireNonNull(update.before());
    Row after = Objects.requireNonNull(update.after());
    int count = shape.all.length;
    long start = out.position();
    out.raw('{');
    int same = 0; // where the run of equal values began
    for (int position = 0; position <= count; position++) {
      // An unknown value is left out, which may move a comma.
      boolean copying = unknown.isEmpty() && out.holds(shape.starts[same]);
      if (copying && position < count && before.get(position).equals(after.get(position))) {
        continue;
      }
      if (same < position) {
        out.repeat(shape.starts[same], shape.starts[position]);
      }
      if (position < count) {
        changed.set(position, update.isChanged(position));
        column(shape, position, after.get(position), out.position() > start + 1);
        same = position + 1;
      }
    }
    out.raw('}');
  }

  private void column(Shape shape, int position, Value value, boolean later) {
    if (value instanceof Value.Absent absent) {
      if (absent.isUnknown()) {
        unknown.set(position);
        return;
      } else if (absent.isMasked()) {
        masked.set(position);
      }
    }
    out.raw(later ? shape.laterFields[position] : shape.firstFields[position]);
    JsonValues.write(out, value, shape.kinds[position]);
  }

  private void names(String opening, Shape shape, BitSet positions) {
    out.raw(opening);
    int first = positions.nextSetBit(0);
    for (int i = first; i >= 0; i = positions.nextSetBit(i + 1)) {
      if (i > first) {
        out.raw(',');
      }
      out.raw(shape.names[i]);
    }
    out.raw(']');
  }

  private static String op(Operation.Kind kind) {
    return switch (kind) {
      case INSERT -> "\",\"op\":\"insert\"";
      case UPDATE -> "\",\"op\":\"update\"";
      case DELETE -> "\",\"op\":\"delete\"";
      case TRUNCATE -> "\",\"op\":\"truncate\"";
    };
  }

  private static byte[] table(@Nullable TableName name) {
    String schema = JsonBuffer.quote(name == null ? null : name.schema());
    String table = JsonBuffer.quote(name == null ? null : name.name());
    return (",\"schema\":" + schema + ",\"table\":" + table).getBytes(UTF_8);
  }

  /** A part of a line that depends on the transaction alone, and so is encoded once for each. */
  private final class TransactionFields {
    private final Consumer<Transaction> writer;
    private @Nullable Transaction last;
    private byte @Nullable [] encoded;

    TransactionFields(Consumer<Transaction> writer) {
      this.writer = writer;
    }

    @SuppressWarnings("ReferenceEquality") // Only a cache: an equal instance is encoded again.
    void write(Transaction transaction) {
      if (transaction == last && encoded != null) {
        out.raw(encoded);
        return;
      }
      long start = out.position();
      writer.accept(transaction);
      last = transaction;
      encoded = out.since(start);
    }
  }

  /** The parts of a line that depend on the table alone. */
  private static final class Shape {
    final byte[] table;
    final int[] key;
    final int[] all;
    final Column.Kind[] kinds;
    final byte[][] names;
    final byte[][] firstFields;
    final byte[][] laterFields;

    /** Where each column of the row written last starts, and where the last one ends. */
    final long[] starts;

    Shape(Table source) {
      table = table(source.name());
      key = new int[source.key().size()];
      for (int i = 0; i < key.length; i++) {
        key[i] = source.key().get(i);
      }
      int count = source.columns().size();
      all = new int[count];
      kinds = new Column.Kind[count];
      names = new byte[count][];
      firstFields = new byte[count][];
      laterFields = new byte[count][];
      starts = new long[count + 1];
      for (int i = 0; i < count; i++) {
        String name = JsonBuffer.quote(source.columns().get(i).name());
        all[i] = i;
        kinds[i] = source.columns().get(i).kind();
        names[i] = name.getBytes(UTF_8);
        firstFields[i] = (name + ':').getBytes(UTF_8);
        laterFields[i] = (',' + name + ':').getBytes(UTF_8);
      }
    }
  }
}

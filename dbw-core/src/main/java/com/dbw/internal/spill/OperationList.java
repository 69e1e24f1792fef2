package com.dbw.internal.spill;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import com.dbw.Value;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/**
 * A list of operations that may be larger than the heap, where only their tables stay. Of the
 * statements' texts it keeps only a truncate's. Not thread-safe, even for reading.
 */
public final class OperationList extends AbstractList<Operation>
    implements RandomAccess, AutoCloseable {
  private static final List<Operation.Kind> KINDS = List.of(Operation.Kind.values());
  private static final List<Value.Absent> ABSENT = List.of(Value.Absent.values());

  // A value starts with its place in ABSENT, or with one of these.
  private static final byte LATIN_1 = -1;
  private static final byte UTF_16 = -2;

  /** A record for each operation, and one for its transaction if the last operation's differs. */
  private final PagedBuffer records = new PagedBuffer();

  /** For each operation, the position of its record. */
  private final PagedBuffer positions = new PagedBuffer();

  private final Numbering<Table> tables = new Numbering<>();
  private final Numbering<Database> databases = new Numbering<>();
  private ByteBuffer buffer = ByteBuffer.allocate(256);
  private long end;
  private int size;

  /** The transaction that was last written or read. */
  private @Nullable Transaction transaction;

  private long transactionPosition;

  @Override
  public boolean add(Operation operation) {
    if (!operation.transaction().equals(transaction)) {
      transaction = operation.transaction();
      transactionPosition = append(transaction);
    }
    buffer.clear().putInt(0).putLong(operation.no()).putLong(transactionPosition);
    buffer.putInt(tables.numberOf(operation.table())).put((byte) KINDS.indexOf(operation.kind()));
    buffer.put((byte) (operation.found() ? 1 : 0));
    put(operation.at());
    put(operation.before());
    put(operation.after());
    put(operation.kind() == Operation.Kind.TRUNCATE ? operation.query() : null);
    positions.putLong(size, appendBuffer());
    size = Math.incrementExact(size);
    return true;
  }

  @Override
  public Operation get(int index) {
    long position = positions.getLong(Objects.checkIndex(index, size));
    load(position);
    long no = buffer.getLong();
    long ownTransaction = buffer.getLong();
    Table table = tables.values.get(buffer.getInt());
    Operation.Kind kind = KINDS.get(buffer.get());
    boolean found = buffer.get() == 1;
    Instant at = instant();
    Row before = row(table);
    Row after = row(table);
    String query = text();
    return new Operation(
        no, transaction(ownTransaction), at, kind, table, before, after, query, found);
  }

  @Override
  public int size() {
    return size;
  }

  /** Returns each shape of a table that the operations have, in the order of first use. */
  public List<Table> tables() {
    return List.copyOf(tables.values);
  }

  @Override
  public void close() {
    records.close();
    positions.close();
  }

  private long append(Transaction added) {
    buffer.clear().putInt(0).putInt(databases.numberOf(added.database()));
    put(added.at());
    put(added.id());
    put(added.user());
    put(added.app());
    put(added.client());
    put(added.session());
    put(added.tag());
    return appendBuffer();
  }

  private Transaction transaction(long position) {
    if (transaction == null || position != transactionPosition) {
      load(position);
      Database database = databases.values.get(buffer.getInt());
      Instant at = instant();
      String id = Objects.requireNonNull(text());
      transaction = new Transaction(database, id, at, text(), text(), text(), text(), text());
      transactionPosition = position;
    }
    return transaction;
  }

  /** A record starts with its length. */
  private long appendBuffer() {
    int length = buffer.position();
    records.write(end, buffer.putInt(0, length).array(), length);
    end += length;
    return end - length;
  }

  /** The buffer has held each record before, so it is large enough. */
  private void load(long position) {
    records.read(position, buffer.clear().array(), Integer.BYTES);
    records.read(position, buffer.array(), buffer.getInt());
  }

  private void put(Instant time) {
    buffer.putLong(time.getEpochSecond()).putInt(time.getNano());
  }

  private Instant instant() {
    return Instant.ofEpochSecond(buffer.getLong(), buffer.getInt());
  }

  private void put(@Nullable Row row) {
    room(1).put((byte) (row == null ? 0 : 1));
    for (Value value : row == null ? List.<Value>of() : row.values()) {
      if (value instanceof Value.Absent absent) {
        room(1).put((byte) ABSENT.indexOf(absent));
      } else {
        put(value.asString());
      }
    }
  }

  private @Nullable Row row(Table table) {
    if (buffer.get() == 0) {
      return null;
    }
    Value[] values = new Value[table.columns().size()];
    for (int i = 0; i < values.length; i++) {
      byte start = buffer.get();
      values[i] = start >= 0 ? ABSENT.get(start) : new Value.Text(text(start));
    }
    return new Row(table, List.of(values));
  }

  /** Not as UTF-8, which cannot hold half a surrogate pair. */
  private void put(@Nullable String text) {
    if (text == null) {
      room(1).put((byte) 0);
      return;
    }
    byte[] latin1 = text.getBytes(ISO_8859_1);
    if (isLossless(latin1, text)) {
      room(5 + latin1.length).put(LATIN_1).putInt(latin1.length).put(latin1);
    } else {
      room(5 + 2 * text.length()).put(UTF_16).putInt(text.length()).asCharBuffer().put(text);
      buffer.position(buffer.position() + 2 * text.length());
    }
  }

  /** The encoder writes a question mark for each character that it lacks. */
  private static boolean isLossless(byte[] latin1, String text) {
    for (int i = 0; i < latin1.length; i++) {
      if (latin1[i] == '?' && text.charAt(i) != '?') {
        return false;
      }
    }
    return true;
  }

  private @Nullable String text() {
    byte start = buffer.get();
    return start >= 0 ? null : text(start);
  }

  private String text(byte encoding) {
    int length = buffer.getInt();
    String text =
        encoding == LATIN_1
            ? new String(buffer.array(), buffer.position(), length, ISO_8859_1)
            : buffer.asCharBuffer().limit(length).toString();
    buffer.position(buffer.position() + (encoding == LATIN_1 ? length : 2 * length));
    return text;
  }

  private ByteBuffer room(int length) {
    if (buffer.remaining() < length) {
      int capacity = Math.addExact(buffer.capacity() + buffer.capacity() / 2, length);
      buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
    }
    return buffer;
  }

  /** Gives each different value a number, from 0. */
  private static final class Numbering<T> {
    final List<T> values = new ArrayList<>();
    private final Map<T, Integer> numbers = new HashMap<>();
    private int last;

    int numberOf(T value) {
      if (values.isEmpty() || !values.get(last).equals(value)) {
        last = numbers.computeIfAbsent(value, added -> values.size());
        if (last == values.size()) {
          values.add(value);
        }
      }
      return last;
    }
  }
}

package com.dbw.postgres.internal.logical;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.postgres.internal.logical.Relations.Field;
import com.dbw.postgres.internal.logical.Relations.Layout;
import com.dbw.postgres.internal.sql.Epoch;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns the messages of pgoutput's protocol 1 into operations. */
final class PgOutput {

  private final Database database;
  private final Relations catalog;
  private final SchemaChangeQueue schemaChanges;
  private final Map<Integer, Layout> relations = new HashMap<>();
  private @Nullable Transaction transaction;
  private long no;
  private long noAtBegin;
  private long position;

  PgOutput(Database database, Relations catalog, SchemaChangeQueue schemaChanges) {
    this.schemaChanges = schemaChanges;
    this.database = database;
    this.catalog = catalog;
  }

  /** Returns the WAL position before which every commit has been decoded. */
  long position() {
    return position;
  }

  /** Notes that the server has sent all commits before a position. */
  void advanceTo(long sent) {
    position = Math.max(position, sent);
  }

  boolean isMidTransaction() {
    return transaction != null && no > noAtBegin;
  }

  /** Forgets a stream that was lost. The numbers go on. */
  void reset() {
    transaction = null;
    position = 0;
    relations.clear();
  }

  void decode(ByteBuffer message, List<Event> events) {
    switch (message.get()) {
      case 'B' -> begin(message, events);
      case 'C' -> commit(message);
      case 'R' -> relation(message, events);
      case 'I' -> events.add(change(Kind.INSERT, message));
      case 'U' -> events.add(change(Kind.UPDATE, message));
      case 'D' -> events.add(change(Kind.DELETE, message));
      case 'T' -> truncate(message, events);
      default -> {} // an origin, or a type's name
    }
  }

  private void begin(ByteBuffer message, List<Event> events) {
    advanceTo(message.getLong());
    schemaChanges.takeUpTo(position, events);
    Instant at = Epoch.instant(message.getLong());
    String id = Integer.toUnsignedString(message.getInt());
    transaction = new Transaction(database, id, at, null, null, null, null, null);
    noAtBegin = no;
  }

  private void commit(ByteBuffer message) {
    message.get(); // flags
    message.getLong(); // where the commit record starts
    advanceTo(message.getLong());
    transaction = null;
  }

  private void relation(ByteBuffer message, List<Event> events) {
    int id = message.getInt();
    TableName name = new TableName(name(message), name(message));
    message.get(); // replica identity
    List<Field> fields = new ArrayList<>();
    for (int count = message.getShort(); count > 0; count--) {
      boolean identifies = (message.get() & 1) != 0;
      fields.add(new Field(name(message), message.getInt(), identifies));
      message.getInt(); // type modifier
    }
    Layout layout = catalog.describe(Integer.toUnsignedString(id), name, fields);
    relations.put(id, layout);
    schemaChanges.takeLeadingTo(layout.table(), events);
  }

  private Operation change(Kind kind, ByteBuffer message) {
    Layout relation = relationAt(message);
    Row before = null;
    byte part = message.get();
    if (part != 'N') {
      Row old = row(message, relation, null);
      before = part == 'O' ? old : identityOf(old, relation);
      if (kind == Kind.DELETE) {
        return operation(kind, relation.table(), before, null);
      }
      message.get();
    }
    Row after = row(message, relation, before);
    if (kind == Kind.UPDATE && before == null) {
      before = identityOf(after, relation);
    }
    return operation(kind, relation.table(), before, after);
  }

  private static Row row(ByteBuffer message, Layout relation, @Nullable Row old) {
    Value[] values = blankRow(relation);
    int count = message.getShort();
    for (int i = 0; i < count; i++) {
      int at = relation.positions().get(i);
      values[at] =
          switch (message.get()) {
            case 't' -> new Value.Text(text(message, message.getInt()));
            case 'n' -> Value.Absent.NULL;
            // A value that is stored out of line and did not change is sent in the old row only.
            default -> old == null ? Value.Absent.UNKNOWN : old.get(at);
          };
    }
    return new Row(relation.table(), List.of(values));
  }

  /**
   * Keeps only the columns of the replica identity. If that is no longer FULL, the server sends
   * NULL for the other columns of an old row, whatever they held, so they become unknown.
   */
  private static Row identityOf(Row row, Layout relation) {
    Value[] values = blankRow(relation);
    for (int i = 0; i < relation.fields().size(); i++) {
      int at = relation.positions().get(i);
      values[at] = relation.fields().get(i).identifies() ? row.get(at) : Value.Absent.UNKNOWN;
    }
    return new Row(relation.table(), List.of(values));
  }

  /** The columns that no field fills are the generated ones. */
  private static Value[] blankRow(Layout relation) {
    Value[] values = new Value[relation.table().columns().size()];
    Arrays.fill(values, Value.Absent.UNNEEDED);
    return values;
  }

  /** A truncate of all partitions of a table is reported as one truncate of that table. */
  private void truncate(ByteBuffer message, List<Event> events) {
    int count = message.getInt();
    message.get(); // options
    Map<String, List<Layout>> byTable = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      Layout relation = relationAt(message);
      byTable.computeIfAbsent(relation.table().id(), id -> new ArrayList<>()).add(relation);
    }
    for (List<Layout> parts : byTable.values()) {
      Table table = parts.get(0).table();
      Set<String> ids = parts.stream().map(Layout::id).collect(Collectors.toSet());
      if (ids.containsAll(catalog.leaves(table.id()))) {
        events.add(operation(Kind.TRUNCATE, table, null, null));
        continue;
      }
      for (Layout part : parts) {
        Table partition =
            new Table(table.id(), part.name(), table.columns(), table.key(), table.name());
        events.add(operation(Kind.TRUNCATE, partition, null, null));
      }
    }
  }

  private Layout relationAt(ByteBuffer message) {
    return Objects.requireNonNull(relations.get(message.getInt()));
  }

  private Operation operation(Kind kind, Table table, @Nullable Row before, @Nullable Row after) {
    Transaction current = Objects.requireNonNull(transaction);
    return new Operation(++no, current, current.at(), kind, table, before, after, null);
  }

  private static String name(ByteBuffer message) {
    int length = 0;
    while (message.get(message.position() + length) != 0) {
      length++;
    }
    String name = text(message, length);
    message.get();
    return name;
  }

  private static String text(ByteBuffer message, int length) {
    int start = message.position();
    message.position(start + length);
    return new String(message.array(), message.arrayOffset() + start, length, UTF_8);
  }
}

package com.dbw.postgres.internal.wal;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Numbers operations, and collects them with notices into batches. */
final class EventBatcher {
  private static final int BATCH = 256;
  private static final int BATCH_CHARACTERS = 1 << 20;

  private List<Event> events = new ArrayList<>();
  private long characters;
  private long count;

  boolean isEmpty() {
    return events.isEmpty();
  }

  boolean isFull() {
    return events.size() >= BATCH || characters >= BATCH_CHARACTERS;
  }

  /** Returns the batch, and starts another. */
  List<Event> take() {
    List<Event> taken = events;
    events = new ArrayList<>(taken.size());
    characters = 0;
    return taken;
  }

  void add(Transaction transaction, Kind kind, Table table, DecodedChange rows) {
    add(transaction, kind, table, rows.before(), rows.after());
    characters += rows.characters();
  }

  /** Adds a truncate. */
  void add(Transaction transaction, Table table) {
    add(transaction, Kind.TRUNCATE, table, null, null);
  }

  void add(Notice notice) {
    events.add(notice);
  }

  private void add(
      Transaction transaction, Kind kind, Table table, @Nullable Row before, @Nullable Row after) {
    events.add(
        new Operation(++count, transaction, transaction.at(), kind, table, before, after, null));
  }
}

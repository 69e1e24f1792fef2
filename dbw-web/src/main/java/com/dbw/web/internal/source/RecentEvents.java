package com.dbw.web.internal.source;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Timeline.Entry;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Value;
import com.dbw.spi.AuditLog.Range;
import com.dbw.web.internal.view.Numbers;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds the latest events of a feed in bounded memory. What it drops becomes a gap. */
final class RecentEvents implements Output {
  /** About the bytes of a value, a row or a notice apart from its text. */
  private static final int OVERHEAD = 72;

  private final Database database;
  private final long mostBytes;

  // Guarded by this.
  private final Deque<Held> held = new ArrayDeque<>();
  private final Set<TableName> tables = new LinkedHashSet<>();
  private long bytes;
  private @Nullable Held dropped;

  // Of the open transaction, which only the feed's thread sees.
  private List<Operation> open = new ArrayList<>();
  private final List<Notice> openNotices = new ArrayList<>();
  private Summary summary = new Summary();
  private long openBytes;
  private long last;

  /** A notice, or a transaction with as many of its operations as were kept. */
  record Held(Entry entry, List<Operation> operations, long bytes) {}

  RecentEvents(Database database, long mostBytes) {
    this.database = database;
    this.mostBytes = mostBytes;
  }

  @Override
  public void operation(Operation operation) {
    summary.add(operation);
    last = operation.no();
    if (openBytes < mostBytes / 4) {
      open.add(operation);
      openBytes += bytesOf(operation.before()) + bytesOf(operation.after()) + OVERHEAD;
    }
  }

  @Override
  public synchronized void endTransaction() {
    if (open.isEmpty()) {
      return;
    }
    Operation first = open.get(0);
    Range numbers = new Range(first.no(), last);
    tables.addAll(summary.counts().keySet());
    hold(new Held(new TransactionEntry(first.transaction(), numbers, summary), open, openBytes));
    if (summary.total() > open.size()) {
      String message =
          "Of transaction %s, the page keeps only the first %s. 'dbw' in a terminal shows all rows as they come."
              .formatted(first.transaction().id(), Numbers.count(open.size(), "operation"));
      openNotices.add(gap(first.transaction().at(), message));
    }
    open = new ArrayList<>();
    summary = new Summary();
    openBytes = 0;
    openNotices.forEach(this::notice);
    openNotices.clear();
  }

  @Override
  public synchronized void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.STATUS) {
      return;
    } else if (open.isEmpty()) {
      hold(
          new Held(new NoticeEntry(last, notice), List.of(), OVERHEAD + notice.message().length()));
    } else {
      openNotices.add(notice);
    }
  }

  /** Returns what is held, oldest first. */
  synchronized List<Held> held() {
    List<Held> all = new ArrayList<>();
    if (dropped != null) {
      all.add(dropped);
    }
    all.addAll(held);
    return all;
  }

  /** Returns the tables that have changed. */
  synchronized List<TableName> tables() {
    return List.copyOf(tables);
  }

  private void hold(Held next) {
    held.add(next);
    bytes += next.bytes;
    while (bytes > mostBytes && held.size() > 1) {
      Held oldest = held.remove();
      bytes -= oldest.bytes;
      if (oldest.entry instanceof TransactionEntry gone) {
        long no = gone.numbers().last();
        String message =
            "The page has dropped the operations up to No. %d, to save memory.".formatted(no);
        dropped =
            new Held(new NoticeEntry(no, gap(gone.transaction().at(), message)), List.of(), 0);
      }
    }
  }

  private Notice gap(Instant at, String message) {
    return new Notice(database, at, Notice.Kind.GAP, Notice.Cause.HISTORY_DELETED, null, message);
  }

  private static long bytesOf(@Nullable Row row) {
    long sum = 0;
    for (Value value : row == null ? List.<Value>of() : row.values()) {
      sum += value instanceof Value.Text known ? OVERHEAD + known.text().length() : 4;
    }
    return sum;
  }
}

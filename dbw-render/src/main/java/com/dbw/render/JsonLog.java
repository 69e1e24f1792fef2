package com.dbw.render;

import com.dbw.Database;
import com.dbw.Operation.Kind;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.Transaction;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The lines of {@code dbw log --format json}. Notices are those of {@link JsonFormat}. */
final class JsonLog implements LogFormat {
  private final JsonBuffer out;
  private final JsonFormat notices;
  private final Timestamps timestamps = Timestamps.iso();

  JsonLog(OutputStream stream) {
    this.out = new JsonBuffer(stream);
    this.notices = new JsonFormat(stream, false);
  }

  @Override
  public void entry(Database database, Timeline.Entry entry) {
    if (entry instanceof TransactionEntry transaction) {
      transaction(transaction);
    } else if (entry instanceof Timeline.NoticeEntry notice) {
      out.flush();
      notices.notice(notice.notice());
      notices.flush();
    }
  }

  private void transaction(TransactionEntry entry) {
    Transaction transaction = entry.transaction();
    out.raw("{\"first\":" + entry.numbers().first() + ",\"last\":" + entry.numbers().last());
    field(",\"db\":", transaction.database().name());
    field(",\"tx\":", transaction.id());
    field(",\"at\":", timestamps.of(transaction.at()));
    field(",\"op\":", "transaction");
    field(",\"user\":", transaction.user());
    field(",\"app\":", transaction.app());
    field(",\"tag\":", transaction.tag());
    out.raw(",\"operations\":" + entry.summary().total() + ",\"tables\":[");
    String opening = "{\"schema\":";
    for (Map.Entry<TableName, Map<Kind, Long>> table : entry.summary().counts().entrySet()) {
      field(opening, table.getKey().schema());
      field(",\"table\":", table.getKey().name());
      for (Kind kind : Kind.values()) {
        String name = kind.name().toLowerCase(Locale.ROOT);
        out.raw(",\"" + name + "\":" + table.getValue().getOrDefault(kind, 0L));
      }
      out.raw('}');
      opening = ",{\"schema\":";
    }
    out.raw("]}");
    out.endLine();
  }

  private void field(String opening, @Nullable String text) {
    out.raw(opening);
    out.string(text);
  }

  @Override
  public void flush() {
    out.flush();
  }
}

package com.dbw.web.internal.page;

import com.dbw.Notice;
import com.dbw.Timeline;
import com.dbw.Timeline.MarkEntry;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.NoticeView;
import com.dbw.web.internal.view.Numbers;
import com.dbw.web.internal.view.TableCounts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of the timeline, newest first.
 *
 * @param after the number after which the next transaction will come
 * @param older the address of the part before it
 * @param isLatest whether it is the top of the list, rather than an older part
 */
record EntryList(
    List<Item> items, long after, @Nullable String older, boolean isLatest, @Nullable Empty empty) {
  static final int SIZE = 50;
  private static final int MOST_TABLES = 4;

  /**
   * A transaction, a mark or a notice.
   *
   * @param key the same whenever this entry is sent, so that it shows only once
   */
  record Item(
      String key, @Nullable Change change, @Nullable MarkView mark, @Nullable NoticeView notice) {}

  record Change(
      String id,
      long lastNo,
      String href,
      String time,
      Author author,
      String numbers,
      List<TableCounts> counts,
      @Nullable String moreTables) {}

  static EntryList of(Request request) {
    long before = request.number("before", Long.MAX_VALUE);
    Timeline.Page page =
        request
            .database()
            .browse(request.scope(), timeline -> timeline.before(request.range(), before, SIZE));
    boolean isLatest = before == Long.MAX_VALUE;
    boolean hasChanges = page.entries().stream().anyMatch(TransactionEntry.class::isInstance);
    return new EntryList(
        items(request, page.entries()),
        page.covers().last(),
        older(request, page),
        isLatest,
        hasChanges || !isLatest ? null : empty(request));
  }

  static @Nullable String older(Request request, Timeline.Page page) {
    return page.more()
        ? request.filtered("parts/list").with("before", page.covers().first()).toString()
        : null;
  }

  static List<Item> items(Request request, List<Timeline.Entry> entries) {
    List<Item> items = new ArrayList<>();
    for (Timeline.Entry entry : entries) {
      if (entry instanceof TransactionEntry transaction) {
        items.add(
            new Item(
                "t" + transaction.numbers().first(), change(request, transaction), null, null));
      } else if (entry instanceof MarkEntry mark) {
        items.add(
            new Item(
                "m" + mark.name(),
                null,
                MarkView.of(request, mark.name(), mark.afterNo(), mark.at()),
                null));
      } else {
        Notice notice = ((NoticeEntry) entry).notice();
        String key = "n" + entry.afterNo() + "-" + notice.message().hashCode();
        items.add(new Item(key, null, null, NoticeView.of(notice)));
      }
    }
    Collections.reverse(items);
    return items;
  }

  private static Change change(Request request, TransactionEntry entry) {
    List<TableCounts> counts = TableCounts.of(entry.summary().counts());
    int shown = counts.size() <= MOST_TABLES + 1 ? counts.size() : MOST_TABLES;
    return new Change(
        TerminalText.escape(entry.transaction().id()),
        entry.numbers().last(),
        request.filtered("").with("tx", entry.transaction().id()).toString(),
        Times.brief(entry.transaction().at()),
        Author.of(request, entry.transaction()),
        Numbers.span(entry.numbers().first(), entry.numbers().last()),
        counts.subList(0, shown),
        shown == counts.size() ? null : Numbers.count(counts.size() - shown, "more table"));
  }

  private static Empty empty(Request request) {
    return request.isFiltered()
        ? new Empty(
            "Nothing matches",
            "Widen the time, or remove a filter. A search never matches a masked value.",
            new Link("Clear the filters", request.to("")))
        : new Empty(
            "No changes yet",
            "dbw is watching. Use your application, or run some SQL, and each transaction shows here as it commits.",
            null);
  }
}

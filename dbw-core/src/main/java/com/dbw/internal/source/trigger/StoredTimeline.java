package com.dbw.internal.source.trigger;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Feed;
import com.dbw.Notice;
import com.dbw.Output;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import com.dbw.internal.history.Activity;
import com.dbw.internal.history.SelectedRange;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.history.TransactionWalk;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetFeed;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.SourceHistory.Reading;
import com.dbw.internal.source.TableScope;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditSource;
import com.dbw.spi.Installation.TableFacts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** A {@link SharedHistory} under a filter. All timelines of one history take turns on it. */
final class StoredTimeline implements Timeline {
  /** What stands at one number is in the order of time, and precedes the next transaction. */
  private static final Comparator<Entry> ORDER =
      Comparator.comparingLong(Entry::afterNo)
          .thenComparing(
              entry ->
                  entry instanceof MarkEntry mark
                      ? mark.at()
                      : entry instanceof NoticeEntry notice ? notice.notice().at() : Instant.MAX);

  private final SharedHistory history;
  private final Filter filter;
  private final Predicate<Table> tables;
  private final Activity activity = new Activity();

  StoredTimeline(SharedHistory history) {
    this(history, history.reader().view().filter(), table -> true);
  }

  private StoredTimeline(SharedHistory history, Filter filter, Predicate<Table> tables) {
    this.history = history;
    this.filter = filter;
    this.tables = tables;
  }

  @Override
  public Database database() {
    return history.database();
  }

  @Override
  public Timeline where(Filter other) {
    return new StoredTimeline(history, other, tables);
  }

  @Override
  public Timeline tables(TableList only) {
    if (only.entries().isEmpty()) {
      return this;
    }
    Set<TableName> names = new LinkedHashSet<>(tableNames());
    synchronized (history) {
      history.reader().provisioner().followHierarchy();
      names.addAll(history.reader().formerNames());
    }
    only.check(names, null);
    TableScope scope = new TableScope(only);
    scope.resolve(List.copyOf(names));
    return new StoredTimeline(
        history,
        filter,
        tables.and(table -> scope.includes(history.reader().provisioner().namesOf(table))));
  }

  @Override
  public List<TableName> tableNames() {
    return inTurn(
        () ->
            watchedTables(history).stream()
                .filter(eventFilter()::showsTable)
                .map(Table::name)
                .sorted(Comparator.comparing(TableName::toString))
                .toList());
  }

  /** Returns the tables that exist and are known to a history, as they are now. */
  static List<Table> watchedTables(SharedHistory history) {
    Map<String, TableFacts> present = new HashMap<>();
    history
        .reader()
        .capture()
        .installation()
        .snapshot()
        .tables()
        .forEach(each -> present.put(each.id(), each));
    Map<String, Table> tables = new HashMap<>();
    for (Table layout : history.log().layouts()) {
      TableFacts now = present.get(layout.id());
      if (now != null
          && now.name().equals(layout.name())
          && now.columns().stream().map(Column::name).toList().equals(layout.columnNames())) {
        tables.put(layout.id(), layout);
      }
    }
    return List.copyOf(tables.values());
  }

  @Override
  public Map<String, Mark> marks() {
    return inTurn(history.log()::marks);
  }

  @Override
  public Page before(Selection selection, long no, int count) {
    return inTurn(() -> page(selection, new Range(1, no - 1), count, true));
  }

  @Override
  public Page after(Selection selection, long no, int count) {
    return inTurn(() -> page(selection, new Range(no + 1, Long.MAX_VALUE), count, false));
  }

  private Page page(Selection selection, Range asked, int count, boolean backwards) {
    if (count < 1) {
      throw new UsageException("A page needs room for a transaction. Ask for 1 or more.");
    }
    Reading reading = history.open(selection, this::adjust, tables);
    SelectedRange selected =
        SelectionResolver.resolve(selection, List.of(reading.resolver())).get(0);
    Range all = selected.numbers(reading.extent()).intersection(asked);
    EventFilter shown = eventFilter();
    TransactionWalk walk = new TransactionWalk(history.log(), shown, all, backwards);
    List<Entry> entries = new ArrayList<>();
    Range covers = all;
    while (entries.size() < count) {
      Optional<TransactionEntry> next = walk.next();
      if (next.isEmpty()) {
        break;
      }
      if (selected.reaches(next.get().transaction())) {
        entries.add(next.get());
      }
      if (entries.size() == count) {
        Range last = next.get().numbers();
        covers =
            backwards ? new Range(last.first(), all.last()) : new Range(all.first(), last.last());
      }
    }
    boolean more = covers.size() < all.size();
    // The oldest page also stands for the operations that were deleted.
    long first = more && backwards ? covers.first() : asked.first();
    long last = more && !backwards ? covers.last() : asked.last();
    SelectedRange part = selected.part(new Range(first, last), reading.extent());
    List<NoticeEntry> notices = new ArrayList<>(reading.notices(part));
    walk.notices().stream()
        .filter(met -> met.afterNo() >= first - 1 && met.afterNo() < last)
        .forEach(notices::add);
    entries.addAll(filtered(notices, shown, covers.first() - 1));
    history
        .log()
        .marks()
        .forEach(
            (name, mark) -> {
              if (part.contains(mark)) {
                entries.add(new MarkEntry(name, mark.no(), mark.at()));
              }
            });
    entries.sort(ORDER);
    return new Page(List.copyOf(entries), covers, more);
  }

  /** Those in one place go through the filter together, which joins like schema changes. */
  private static List<NoticeEntry> filtered(
      List<NoticeEntry> notices, EventFilter filter, long start) {
    Map<Long, List<Event>> byPlace = new TreeMap<>();
    byPlace.put(start, new ArrayList<>()); // for the filter's own warnings
    notices.forEach(
        entry ->
            byPlace.computeIfAbsent(entry.afterNo(), no -> new ArrayList<>()).add(entry.notice()));
    List<NoticeEntry> shown = new ArrayList<>();
    byPlace.forEach(
        (no, events) ->
            filter.apply(events).forEach(each -> shown.add(new NoticeEntry(no, (Notice) each))));
    return shown;
  }

  @Override
  public boolean await(Duration longest) throws InterruptedException {
    synchronized (history) {
      return history.log().await(longest);
    }
  }

  @Override
  public Optional<Span> span() {
    return inTurn(() -> counted().span());
  }

  @Override
  public List<Bucket> activity(Instant from, Instant to, int buckets) {
    return inTurn(() -> counted().buckets(from, to, buckets));
  }

  private Activity counted() {
    activity.update(history.log(), eventFilter());
    return activity;
  }

  @Override
  public Feed read(Selection selection) {
    return new Pipeline(List.of(input(selection, this::adjust)), Duration.ZERO);
  }

  @Override
  public Feed readNet(Selection selection) {
    Pipeline.Input changes = input(selection, view -> adjust(view).whole());
    return new NetFeed(List.of(new NetFeed.Part(changes, history.filter(View::unfiltered))));
  }

  private Pipeline.Input input(Selection selection, UnaryOperator<View> adjust) {
    Pipeline.Input input =
        inTurn(
            () ->
                SourceHistory.read(
                        List.of(history.open(selection, adjust, tables)), selection, false)
                    .get(0));
    AuditSource source = wait -> inTurn(() -> input.source().poll(wait));
    return new Pipeline.Input(source, input.filter());
  }

  @Override
  public Table rowsAt(String table, Point point, RowVisitor rows) {
    try (PastTable past = past(table, point)) {
      return past.visit(rows);
    }
  }

  @Override
  public Table rowsNow(String table, RowVisitor rows) {
    return inTurn(() -> new WatchedTable(history, table, valueFilter()).visit(rows));
  }

  @Override
  public void differences(String table, Point point, Output output) {
    try (PastTable past = past(table, point)) {
      past.showDifferences(output);
    }
  }

  private PastTable past(String table, Point point) {
    return inTurn(
        () ->
            new PastTableReader(history, new WatchedTable(history, table, valueFilter()), point)
                .read());
  }

  private Filter valueFilter() {
    return Filter.ALL.withRow(filter.row()).withGrep(filter.grep());
  }

  private View adjust(View view) {
    return view.withFilter(filter);
  }

  private EventFilter eventFilter() {
    return history.filter(this::adjust, tables, operation -> true);
  }

  private <T> T inTurn(Supplier<T> call) {
    synchronized (history) {
      return call.get();
    }
  }
}

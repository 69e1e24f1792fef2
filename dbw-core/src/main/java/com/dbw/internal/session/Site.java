package com.dbw.internal.session;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Table;
import com.dbw.config.Retention;
import com.dbw.feed.View;
import com.dbw.internal.history.HistoryTrimmer;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.StoredHistory;
import com.dbw.internal.history.Stretch;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.provision.TableScanner;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The watches that lead to one database. The first reads the history for all, so that each change
 * shows once and in its place, and nothing is deleted before all have passed it.
 */
record Site(List<WatchedDatabase> watches) {
  /** Groups watches that have started. */
  static List<Site> ofRunning(List<WatchedDatabase> watches) {
    return group(watches, watch -> watches.size() == 1 ? "" : watch.identity());
  }

  /** Groups watches whose databases cannot be asked who they are. */
  static List<Site> ofDown(List<WatchedDatabase> watches) {
    return group(watches, watch -> watch.link().connector().address());
  }

  private static List<Site> group(
      List<WatchedDatabase> watches, Function<WatchedDatabase, String> identity) {
    Collection<List<WatchedDatabase>> groups =
        watches.stream()
            .collect(Collectors.groupingBy(identity, LinkedHashMap::new, Collectors.toList()))
            .values();
    return groups.stream().map(Site::new).toList();
  }

  WatchedDatabase reader() {
    return watches.get(0);
  }

  private List<WatchedDatabase> others() {
    return watches.subList(1, watches.size());
  }

  StoredHistory history() {
    others().forEach(other -> reader().history().announceGapsOf(other.history()));
    return reader().history();
  }

  List<TableScanner> upkeeps() {
    return watches.stream().map(WatchedDatabase::upkeep).toList();
  }

  /** Returns what the user has not been told yet, once each. */
  List<Notice> takeNotices() {
    return once(watches.stream().flatMap(watch -> watch.upkeep().takeNotices().stream()).toList());
  }

  private static List<Notice> once(List<Notice> notices) {
    LinkedHashMap<String, Notice> byMessage = new LinkedHashMap<>();
    notices.forEach(notice -> byMessage.putIfAbsent(notice.message(), notice));
    return List.copyOf(byMessage.values());
  }

  Position now() {
    others().forEach(WatchedDatabase::now);
    return reader().now();
  }

  Stretch since(Position start) {
    List<Notice> notices = new ArrayList<>();
    others().forEach(other -> notices.addAll(other.since(start).notices()));
    Stretch read = reader().since(start);
    notices.addAll(read.notices());
    return new Stretch(read.history(), start, read.extent(), once(notices));
  }

  Predicate<Table> tables(Scope scope) {
    return watches.stream().map(scope::tables).reduce(Predicate::or).orElseThrow();
  }

  /** Returns a lens that shows each table as the first watch does that has it. */
  EventFilter lens(Scope scope, UnaryOperator<View> adjust, Predicate<Operation> selected) {
    return watches.stream()
        .map(watch -> new EventFilter(adjust.apply(watch.view()), scope.tables(watch), selected))
        .reduce(EventFilter::or)
        .orElseThrow();
  }

  /** Of several limits, the one that keeps most counts. */
  @Nullable HistoryTrimmer trimming() {
    return watches.stream()
        .map(watch -> watch.target().retention())
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(Retention::limit))
        .map(retention -> new HistoryTrimmer(reader().log(), retention))
        .orElse(null);
  }
}

package com.dbw.web.internal.source;

import com.dbw.Session;
import com.dbw.Source;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.feed.View;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A database whose capture stores nothing. The page shows what its feed has sent since the start.
 */
final class StreamedDatabase implements WatchedDatabase {
  private final FeedState state;
  private final Session live;
  private final View shared;
  private final RecentEvents events;
  private final Map<TableName, Keys> keys = new ConcurrentHashMap<>();

  private record Keys(long revision, TableKeys keys) {}

  StreamedDatabase(FeedState state, Session live, View shared, RecentEvents events) {
    this.state = state;
    this.live = live;
    this.shared = shared;
    this.events = events;
  }

  @Override
  public FeedState state() {
    return state;
  }

  @Override
  public boolean isStored() {
    return false;
  }

  @Override
  public <T> T browse(Scope scope, Function<Timeline, T> work) {
    return work.apply(timeline(scope));
  }

  @Override
  public <T> T count(Scope scope, Function<Timeline, T> work) {
    return browse(scope, work);
  }

  @Override
  public void share(Scope scope, BiConsumer<Timeline, SecretMask> work) {
    work.accept(timeline(scope), new SecretMask(shared));
  }

  private Timeline timeline(Scope scope) {
    return new RecentTimeline(state.database(), events.held(), tables(), scope);
  }

  @Override
  public List<TableName> tables() {
    return Stream.concat(
            sources().flatMap(each -> each.tables().stream()), events.tables().stream())
        .distinct()
        .sorted(Comparator.comparing(TableName::toString))
        .toList();
  }

  @Override
  public TableKeys keys(TableName table) {
    long revision = state.revision();
    Keys known = keys.get(table);
    if (known == null || known.revision != revision) {
      known =
          new Keys(
              revision, sources().findFirst().map(each -> each.keys(table)).orElse(TableKeys.NONE));
      keys.put(table, known);
    }
    return known.keys;
  }

  private Stream<Source> sources() {
    return live.sources().stream().filter(source -> source.database().equals(state.database()));
  }

  @Override
  public long mark(String name) {
    throw RecentTimeline.needsHistory("A mark");
  }

  @Override
  public Session connect(Scope scope) {
    throw RecentTimeline.needsHistory("An undo or a reset");
  }

  @Override
  public void close() {}
}

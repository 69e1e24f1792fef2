package com.dbw.web.internal.source;

import com.dbw.DbwException;
import com.dbw.Session;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.config.ColumnList;
import com.dbw.feed.View;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A database with a stored history, which is read through sessions of the page's own. */
final class StoredDatabase implements WatchedDatabase {
  private static final int MOST_READERS = 5;
  private static final int MOST_COUNTERS = 2;

  private final FeedState state;
  private final Session live;
  private final Supplier<Session.Builder> builders;
  private final View view;
  private final View shared;
  private final SessionPool readers;
  private final SessionPool counters;
  private volatile @Nullable Catalog catalog;

  /** What was read of the tables at one revision. */
  private record Catalog(long revision, List<TableName> tables, Map<TableName, TableKeys> keys) {}

  StoredDatabase(
      FeedState state, Session live, Supplier<Session.Builder> builders, View view, View shared) {
    this.state = state;
    this.live = live;
    this.builders = builders;
    this.view = view;
    this.shared = shared;
    Supplier<Session> connect = () -> builders.get().view(view).connect();
    this.readers = new SessionPool(MOST_READERS, connect, state::revision);
    this.counters = new SessionPool(MOST_COUNTERS, connect, state::revision);
  }

  @Override
  public FeedState state() {
    return state;
  }

  @Override
  public boolean isStored() {
    return true;
  }

  @Override
  public <T> T browse(Scope scope, Function<Timeline, T> work) {
    return readers.lend(lease -> work.apply(lease.timeline(scope)));
  }

  @Override
  public <T> T count(Scope scope, Function<Timeline, T> work) {
    return counters.lend(lease -> work.apply(lease.timeline(scope)));
  }

  @Override
  public void share(Scope scope, BiConsumer<Timeline, SecretMask> work) {
    // A session's own mask keeps more of a schema change, but no filter matches what it hides.
    boolean masksLater = scope.filter().testsValues();
    try (Session session = builders.get().view(masksLater ? view : shared).connect()) {
      work.accept(
          scope.of(session.timelines().get(0)), new SecretMask(masksLater ? shared : View.ALL));
    }
  }

  @Override
  public List<TableName> tables() {
    return catalog().tables;
  }

  @Override
  public TableKeys keys(TableName table) {
    return catalog()
        .keys
        .computeIfAbsent(
            table, unused -> readers.lend(lease -> lease.session.sources().get(0).keys(table)));
  }

  private Catalog catalog() {
    long revision = state.revision();
    Catalog known = catalog;
    if (known == null || known.revision != revision) {
      known =
          new Catalog(revision, browse(Scope.ALL, Timeline::tableNames), new ConcurrentHashMap<>());
      catalog = known;
    }
    return known;
  }

  @Override
  public long mark(String name) {
    long no =
        live.histories().stream()
            .filter(history -> history.database().equals(state.database()))
            .findFirst()
            .orElseThrow(
                () ->
                    new DbwException(
                        "This database was down when dbw ui started. Use 'dbw mark', or start dbw ui again."))
            .mark(name);
    state.revise();
    return no;
  }

  @Override
  public Session connect(Scope scope) {
    // An ignored column would keep its updates out of the undo.
    View whole = View.ALL.withFilter(scope.filter()).and(ColumnList.NONE, shared.mask());
    Session.Builder builder = builders.get().view(whole);
    return (scope.tables().entries().isEmpty() ? builder : builder.tables(scope.tables()))
        .connect();
  }

  @Override
  public void close() {
    readers.close();
    counters.close();
  }
}

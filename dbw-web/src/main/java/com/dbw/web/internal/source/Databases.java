package com.dbw.web.internal.source;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Session;
import com.dbw.Transaction;
import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.Target;
import com.dbw.feed.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The databases of the page. As an output, it passes each of the live feed's events to its own. */
public final class Databases implements Output, AutoCloseable {
  /** Of the heap, for all databases without a stored history together. */
  private static final long MOST_BYTES = Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 4);

  private final Map<Database, WatchedDatabase> all = new LinkedHashMap<>();
  private final Map<Database, RecentEvents> recent = new HashMap<>();
  private @Nullable Transaction open;

  /**
   * Makes one for each database of a session. Several targets may lead to the same.
   *
   * @param shared the view for exports
   */
  public Databases(
      Session live,
      List<Target> targets,
      Function<List<Target>, Session.Builder> builders,
      View view,
      View shared) {
    Map<Database, List<Target>> grouped = new LinkedHashMap<>();
    for (int i = 0; i < targets.size(); i++) {
      grouped
          .computeIfAbsent(live.databases().get(i), unused -> new ArrayList<>())
          .add(targets.get(i));
    }
    grouped.forEach(
        (database, own) -> {
          FeedState state = new FeedState(database);
          if (own.get(0).capture() == CaptureMode.TRIGGER) {
            all.put(
                database,
                new StoredDatabase(
                    state,
                    live,
                    () -> builders.apply(own).masksOf(targets).namesAreChecked(),
                    view,
                    shared));
          } else {
            RecentEvents events = new RecentEvents(database, MOST_BYTES / grouped.size());
            recent.put(database, events);
            all.put(database, new StreamedDatabase(state, live, shared, events));
          }
        });
  }

  /** Returns them in the order of the targets. */
  public List<WatchedDatabase> all() {
    return List.copyOf(all.values());
  }

  /** Returns the one with a name, or the first for an empty name. */
  public WatchedDatabase named(String name) {
    return all.values().stream()
        .filter(each -> name.isEmpty() || each.state().database().name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    "This dbw ui does not watch a database '%s'. Choose one above."
                        .formatted(name)));
  }

  @Override
  public void operation(Operation operation) {
    Database database = operation.transaction().database();
    if (open == null) {
      open = operation.transaction();
      // It has committed, so a stored history can show it before the feed has read all of it.
      stateOf(database).arriving();
    }
    RecentEvents events = recent.get(database);
    if (events != null) {
      events.operation(operation);
    }
  }

  @Override
  public void endTransaction() {
    Database database = Objects.requireNonNull(open).database();
    open = null;
    RecentEvents events = recent.get(database);
    if (events != null) {
      events.endTransaction();
    }
    stateOf(database).endTransaction();
  }

  @Override
  public void notice(Notice notice) {
    RecentEvents events = recent.get(notice.database());
    if (events != null) {
      events.notice(notice);
    }
    stateOf(notice.database()).notice(notice);
  }

  /** While the feed is busy with a large transaction, requests look for later ones themselves. */
  @Override
  public void flush() {
    if (open != null && !recent.containsKey(open.database())) {
      stateOf(open.database()).changed();
    }
  }

  private FeedState stateOf(Database database) {
    return Objects.requireNonNull(all.get(database)).state();
  }

  @Override
  public void close() {
    all.values().forEach(WatchedDatabase::close);
  }
}

package com.dbw.web.internal.source;

import com.dbw.Session;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.Timeline;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One database of the page. Any thread may call it, and a slow call holds up no other. */
public interface WatchedDatabase extends AutoCloseable {
  /** Returns what its feed has told. */
  FeedState state();

  /** Tells whether it has a stored history. Marks, undo and past rows need one. */
  boolean isStored();

  /** Lends a timeline. */
  <T> T browse(Scope scope, Function<Timeline, T> work);

  /** Lends a timeline that remembers the activity which it has counted before. */
  <T> T count(Scope scope, Function<Timeline, T> work);

  /**
   * Lends a timeline for an export, and the mask through which all that is read from it must go. It
   * selects what the page shows, also by a value that the export masks.
   */
  void share(Scope scope, BiConsumer<Timeline, SecretMask> work);

  /** Returns the watched tables. */
  List<TableName> tables();

  /** Returns a table's keys. */
  TableKeys keys(TableName table);

  /** Sets a mark, and returns the number of the last operation before it. */
  long mark(String name);

  /** Opens a session for an undo or a reset. The caller closes it. */
  Session connect(Scope scope);

  @Override
  void close();
}

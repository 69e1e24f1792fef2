package com.dbw.jdbc.internal.capture;

import com.dbw.TableName;
import com.dbw.jdbc.internal.sql.BoundedCache;
import com.dbw.jdbc.internal.sql.CommandClassifier;
import java.util.List;

/**
 * What the connections of one watcher share.
 *
 * @param rowLimit the most changes that one transaction holds in memory
 * @param rehearsed the rewritten statements that the database has accepted
 * @param relatives the tables that a write to a name can reach
 */
public record CaptureContext(
    WatchedTables scope,
    CommandClassifier commands,
    EventDispatcher dispatch,
    int rowLimit,
    BoundedCache<String, Boolean> rehearsed,
    BoundedCache<TableName, List<TableName>> relatives) {

  public CaptureContext(WatchedTables scope, EventDispatcher dispatch, int rowLimit) {
    this(
        scope,
        new CommandClassifier(scope::mayWatch),
        dispatch,
        rowLimit,
        new BoundedCache<>(),
        new BoundedCache<>());
  }
}

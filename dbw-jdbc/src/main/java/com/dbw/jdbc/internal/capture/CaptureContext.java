package com.dbw.jdbc.internal.capture;

import com.dbw.internal.cache.BoundedCache;
import com.dbw.jdbc.internal.sql.CommandClassifier;

/**
 * What the connections of one watcher share.
 *
 * @param commands classifies statements by the names in the table list
 * @param anyTableCommands classifies them as if each table were watched, for a name that has turned
 *     out to lead to a watched one
 * @param rowLimit the most changes that one transaction holds in memory
 * @param rehearsed the rewritten statements that the database has accepted
 */
public record CaptureContext(
    WatchedTables scope,
    CommandClassifier commands,
    CommandClassifier anyTableCommands,
    EventDispatcher dispatch,
    int rowLimit,
    BoundedCache<String, Boolean> rehearsed,
    UnlistedNameCache unlistedNames) {
  public CaptureContext(WatchedTables scope, EventDispatcher dispatch, int rowLimit) {
    this(
        scope,
        new CommandClassifier(scope::mayWatch),
        new CommandClassifier(name -> true),
        dispatch,
        rowLimit,
        new BoundedCache<>(),
        new UnlistedNameCache());
  }
}

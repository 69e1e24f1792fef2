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
 * @param validated the rewritten statements that the database has accepted
 */
public record CaptureContext(
    WatchedTables watchedTables,
    CommandClassifier commands,
    CommandClassifier anyTableCommands,
    EventDispatcher dispatcher,
    int rowLimit,
    BoundedCache<String, Boolean> validated,
    UnlistedNameCache unlistedNames) {
  public CaptureContext(WatchedTables watchedTables, EventDispatcher dispatcher, int rowLimit) {
    this(
        watchedTables,
        new CommandClassifier(watchedTables::mayWatch),
        new CommandClassifier(name -> true),
        dispatcher,
        rowLimit,
        new BoundedCache<>(),
        new UnlistedNameCache());
  }
}

package com.dbw.internal.session;

import com.dbw.Status;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.LogicalCapture;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** All that dbw has in one database, by any kind of capture and for every watch. */
public final class Footprint {
  private final WatchedDatabase database;
  private final Optional<LogicalCapture> logical;

  public Footprint(WatchedDatabase database) {
    this.database = database;
    this.logical = database.link().connector().service(LogicalCapture.class, LogicalCapture::type);
  }

  /** Reports it. Changes nothing. */
  public Status status() {
    return database
        .status()
        .with(logical.map(capture -> capture.subscribers(database.link())).orElse(List.of()));
  }

  /** Tells whether another dbw is connected, which would install itself again. */
  public boolean isInUse() {
    return database.installation().hasCompany();
  }

  /**
   * Removes it, and puts back what dbw has altered.
   *
   * @param blockers takes the name of each session that must be waited for
   */
  public void purge(Consumer<String> blockers) {
    logical.ifPresent(
        capture ->
            RetryPolicy.retry(
                RetryPolicy.FOR_PURGE, blockers, () -> capture.purge(database.link())));
    database.purge();
  }
}

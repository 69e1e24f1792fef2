package com.dbw;

import com.dbw.internal.source.ChangeCollector;
import java.sql.Connection;
import java.util.List;

/** The changes since a call of {@link Watcher#start}. Thread-safe, and needs no closing. */
public final class Capture {
  private final ChangeCollector collector;
  private final ChangeCollector.Start start;

  Capture(ChangeCollector collector) {
    this.collector = collector;
    this.start = collector.now();
  }

  /** Returns the rows as at the start, with the sequences as they are now. Call it at once. */
  public Baseline baseline() {
    return collector.baseline(start);
  }

  /** Returns everything that has been committed since the start, by anyone. */
  public Changes changes() {
    return changesWith(List.of());
  }

  /**
   * Like {@link #changes}, followed by what a connection has not committed yet, whose numbers are
   * provisional. What was changed before the start is left out, also once it is committed. The
   * connection's role must be the watcher's, or a member of it. Its transaction stays as it is.
   */
  public Changes changesWith(Connection connection) {
    return changesWith(List.of(connection));
  }

  /** Like {@link #changesWith(Connection)}, for several connections. */
  public Changes changesWith(List<Connection> connections) {
    return Changes.of(collector, collector.since(start, connections));
  }
}

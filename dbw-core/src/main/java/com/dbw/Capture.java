package com.dbw;

import com.dbw.internal.session.TransientWatch;
import com.dbw.internal.session.TransientWatch.Moment;
import com.dbw.internal.session.TransientWatch.Reading;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/** The changes since a call of {@link Watcher#start}. Thread-safe, and needs no closing. */
public final class Capture {
  private final TransientWatch watch;
  private final Moment start;

  Capture(TransientWatch watch, Moment start) {
    this.watch = watch;
    this.start = start;
  }

  /** Returns everything that has been committed since the start, by anyone. */
  public Changes changes() {
    return read(null);
  }

  /**
   * Like {@link #changes}, followed by what a connection has not committed yet, whose numbers are
   * provisional. What was changed before the start is left out, also once it is committed. The
   * connection's role must be the watcher's, or a member of it. Its transaction stays as it is.
   */
  public Changes changesWith(Connection connection) {
    return read(connection);
  }

  private Changes read(@Nullable Connection connection) {
    Reading reading = watch.read(start, connection);
    return Changes.of(
        watch, watch.tables(), reading.operations(), reading.notices(), reading.lastCommitted());
  }
}

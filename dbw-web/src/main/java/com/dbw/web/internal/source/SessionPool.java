package com.dbw.web.internal.source;

import com.dbw.DbwException;
import com.dbw.Session;
import com.dbw.Timeline;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sessions that only read, each lent to one request at a time. */
final class SessionPool implements AutoCloseable {
  private static final int MOST_SCOPES = 16;

  private final Supplier<Session> connect;
  private final LongSupplier revision;
  private final Semaphore permits;

  /** The one used last comes first, since its connection is the most likely to be open. */
  private final Deque<Lease> idle = new ArrayDeque<>();

  private boolean closed;

  /** A session, with the timelines that have been made of it. */
  static final class Lease {
    final Session session;
    private final Map<Scope, Timeline> timelines = new HashMap<>();
    private long revision;

    private Lease(Session session) {
      this.session = session;
    }

    Timeline timeline(Scope scope) {
      if (timelines.size() > MOST_SCOPES) {
        timelines.keySet().removeIf(other -> !other.equals(Scope.ALL));
      }
      return timelines.computeIfAbsent(scope, unused -> scope.of(session.timelines().get(0)));
    }
  }

  /**
   * Makes a pool.
   *
   * @param revision changes when a table's name may have come to mean another table
   */
  SessionPool(int size, Supplier<Session> connect, LongSupplier revision) {
    this.connect = connect;
    this.revision = revision;
    this.permits = new Semaphore(size, true);
  }

  <T> T lend(Function<Lease, T> work) {
    permits.acquireUninterruptibly();
    try {
      Lease kept = take();
      Lease lease = kept != null ? kept : new Lease(connect.get());
      try {
        long now = revision.getAsLong();
        if (lease.revision != now) {
          lease.revision = now;
          lease.timelines.keySet().removeIf(scope -> !scope.tables().entries().isEmpty());
        }
        return work.apply(lease);
      } finally {
        giveBack(lease);
      }
    } finally {
      permits.release();
    }
  }

  private synchronized @Nullable Lease take() {
    if (closed) {
      throw new DbwException("dbw ui has stopped. Start it again.");
    }
    return idle.poll();
  }

  private synchronized void giveBack(Lease lease) {
    idle.push(lease);
    if (closed) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!idle.isEmpty()) {
      idle.pop().session.close();
    }
  }
}

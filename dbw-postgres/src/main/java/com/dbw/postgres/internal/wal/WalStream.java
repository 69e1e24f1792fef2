package com.dbw.postgres.internal.wal;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot;
import com.dbw.postgres.internal.wal.catalog.LiveCatalog;
import com.dbw.postgres.internal.wal.log.ServerFiles;
import com.dbw.postgres.internal.wal.log.ServerTail;
import com.dbw.spi.AuditSource.State;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import com.dbw.spi.LogStream;
import com.dbw.spi.LogicalCapture;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** WAL capture's connections, and what becomes of its reading when they are lost. */
final class WalStream implements LogStream {
  private static final Duration BETWEEN_STARTS = Duration.ofSeconds(1);

  private final Link link;
  private final LogicalCapture.Connections connections;
  private final Listener listener;
  private final DirectConnection reading;
  private final EventBatcher events = new EventBatcher();
  private final ReentrantLock lock = new ReentrantLock();
  private volatile @Nullable TemporarySlot slot;
  private volatile long end = Long.MAX_VALUE;
  private volatile boolean isClosed;
  private @Nullable WalFollower follower;
  private boolean hasRemarked;

  WalStream(Link link, LogicalCapture.Connections connections, Listener listener) {
    this.link = link;
    this.connections = connections;
    this.listener = listener;
    this.reading = new DirectConnection(link.database(), connections);
  }

  @Override
  public Tables plan() {
    var unused = ServerState.read(link);
    try (LiveCatalog catalog = new LiveCatalog(link, CatalogSnapshot.read(link))) {
      return catalog.tables();
    }
  }

  @Override
  public void start() {
    var unused = connected(() -> State.WAITING);
  }

  @Override
  public State read(Duration wait, List<Event> into) {
    try {
      return isClosed || (follower == null && end != Long.MAX_VALUE)
          ? State.ENDED
          : connected(() -> follow(wait));
    } finally {
      into.addAll(events.take());
    }
  }

  @Override
  public void endHere() {
    end = ServerFiles.awaitCommits(new Sql(link), ServerTail.FLUSHED);
  }

  @Override
  public void close() {
    isClosed = true;
    disconnect(DirectConnection.closed());
    lock.lock();
    try {
      disconnect(DirectConnection.closed()); // again, since a read may have connected meanwhile
      dropFollower();
    } finally {
      lock.unlock();
    }
  }

  private State connected(Supplier<State> work) {
    lock.lock();
    try {
      if (isClosed) {
        return State.ENDED;
      } else if (slot == null) {
        connect();
      }
      return work.get();
    } catch (DatabaseException e) {
      disconnect(e);
      if (isClosed) {
        return State.ENDED;
      }
      throw e;
    } finally {
      lock.unlock();
    }
  }

  private State follow(Duration wait) {
    WalFollower current = Objects.requireNonNull(follower);
    State state = current.read(wait, end);
    TemporarySlot held = slot;
    if (held != null) {
      held.release(current.position());
    }
    String lost = current.whyLost();
    if (lost != null && state != State.MID_TRANSACTION) {
      disconnect(DirectConnection.closed());
      giveUp(lost);
      if (end == Long.MAX_VALUE) {
        if (current.isCatchingUp()) {
          RetryPolicy.pause(BETWEEN_STARTS); // the next may fail at the same record
        }
        connect(); // now, so that whatever commits after the gap has been shown is seen
      }
      return State.MORE;
    }
    return state;
  }

  private void connect() {
    reading.open();
    var unused = ServerState.read(reading); // before a slot is made behind a pooler
    TemporarySlot fresh = new TemporarySlot(new DirectConnection(link.database(), connections));
    slot = fresh;
    fresh.create().ifPresent(this::remarkOnMissingSlot);
    ServerState server = ServerState.read(reading);
    if (follower != null && !follower.lineage().equals(server.lineage())) {
      giveUp("The database was dropped, restored or promoted.");
    }
    if (follower == null) {
      follower =
          new WalFollower(reading, server, fresh.start().orElse(server.redo()), listener, events);
    }
    fresh.keep(reading::abort);
  }

  private void remarkOnMissingSlot(String remedy) {
    if (!hasRemarked) {
      hasRemarked = true;
      listener.remark(
          "dbw has no slot, so a checkpoint may recycle WAL before it is read, which would be a gap. %s prevents that."
              .formatted(remedy));
    }
  }

  private void giveUp(String reason) {
    dropFollower();
    String message = reason + " Changes from here until now are missing.";
    events.add(Notice.now(link.database(), Notice.Cause.SOURCE_INTERRUPTED, null, message));
  }

  private void dropFollower() {
    if (follower != null) {
      follower.close();
      follower = null;
    }
  }

  private void disconnect(DatabaseException reason) {
    TemporarySlot held = slot;
    slot = null;
    if (held != null) {
      held.close();
    }
    reading.abort(reason);
  }
}

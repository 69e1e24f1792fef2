package com.dbw.postgres.internal.logical;

import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.LogicalCapture.Connections;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;

/**
 * A replication connection with a temporary slot, which the server drops when the connection ends.
 * A thread reads its frames from the socket. It uses the COPY protocol directly, since the driver's
 * stream hides the keepalives that say how far the server has got.
 */
final class Slot {
  private static final int MOST_BYTES_AHEAD = 4 << 20;
  private static final long BETWEEN_REPORTS_MS = 500;
  private static final int REPORT_BYTES = 34;
  private static final int REPLY_WANTED_AT = 17;
  private static final byte[] LOST = {};

  private final Connections connections;
  private final Connection connection;
  private final BlockingQueue<byte[]> frames = new LinkedBlockingQueue<>();
  private final Semaphore room = new Semaphore(MOST_BYTES_AHEAD);
  private final int pid;
  private volatile @Nullable DatabaseException failure;
  private volatile boolean stalled;
  private long lockTimeoutMs = 500;
  private long received;
  private long lastReport;

  Slot(Connections connections) throws SQLException {
    this.connections = connections;
    this.connection =
        connections.open(
            Map.of("replication", "database", "preferQueryMode", "simple", "socketTimeout", "0"));
    try (Statement statement = connection.createStatement()) {
      this.pid = connection.unwrap(PGConnection.class).getBackendPID();
      statement.execute(ExactValues.each("set ", "; ", true) + OwnSettings.NO_TIME_LIMITS);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  int pid() {
    return pid;
  }

  /** Tells whether the reader has stopped taking frames, so that the slot holds on to WAL. */
  boolean isStalled() {
    return stalled;
  }

  /**
   * Creates the slot and starts streaming. Creating it waits for the open writing transactions; if
   * that times out, the next call waits twice as long.
   */
  void start(String publication) throws SQLException {
    String name = publication + "_" + pid;
    try (Statement statement = connection.createStatement()) {
      lockTimeoutMs = Math.min(lockTimeoutMs * 2, 16_000);
      statement.execute("set lock_timeout = " + lockTimeoutMs);
      statement.execute(
          "CREATE_REPLICATION_SLOT " + name + " TEMPORARY LOGICAL pgoutput NOEXPORT_SNAPSHOT");
      statement.execute("set lock_timeout = 0");
    }
    CopyDual copy =
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyDual(
                "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%s')"
                    .formatted(name, publication));
    Thread thread = new Thread(() -> receive(copy), "dbw-slot");
    thread.setDaemon(true);
    thread.start();
  }

  private void receive(CopyDual copy) {
    try {
      for (byte[] frame = copy.readFromCopy(); frame != null; frame = copy.readFromCopy()) {
        // The server drops a client that is silent, also one that waits for a slow output.
        while (!room.tryAcquire(weight(frame), BETWEEN_REPORTS_MS, TimeUnit.MILLISECONDS)) {
          stalled = true;
          report(copy);
        }
        stalled = false;
        frames.add(frame);
        received = Math.max(received, ByteBuffer.wrap(frame).getLong(1));
        if ((frame[0] == 'k' && frame[REPLY_WANTED_AT] != 0)
            || System.nanoTime() - lastReport > TimeUnit.MILLISECONDS.toNanos(BETWEEN_REPORTS_MS)) {
          report(copy);
        }
      }
    } catch (SQLException e) {
      abort(connections.explain(e));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      abort(new DatabaseException(Reason.UNAVAILABLE, "The stream of changes has ended.", null));
    }
  }

  /** Confirms all that has arrived: a temporary slot could not send it again anyway. */
  private void report(CopyDual copy) throws SQLException {
    ByteBuffer report = ByteBuffer.allocate(REPORT_BYTES);
    report.put((byte) 'r').putLong(received).putLong(received).putLong(received);
    copy.writeToCopy(report.array(), 0, REPORT_BYTES);
    copy.flushCopy();
    lastReport = System.nanoTime();
  }

  private static int weight(byte[] frame) {
    return Math.min(frame.length, MOST_BYTES_AHEAD);
  }

  /**
   * Returns the next frame, or null if none comes in time.
   *
   * @throws DatabaseException after the last frame of a stream that was lost
   */
  byte @Nullable [] next(long nanos) throws InterruptedException {
    byte[] frame = frames.poll(nanos, TimeUnit.NANOSECONDS);
    if (frame != null) {
      if (frame.length == 0) {
        throw Objects.requireNonNull(failure);
      }
      room.release(weight(frame));
    }
    return frame;
  }

  /** Cuts the connection. The first reason is the one that the reader gets. */
  synchronized void abort(DatabaseException reason) {
    if (failure == null) {
      failure = reason;
      frames.add(LOST);
      try {
        connection.abort(Runnable::run);
      } catch (SQLException e) {
        reason.addSuppressed(e);
      }
    }
  }
}

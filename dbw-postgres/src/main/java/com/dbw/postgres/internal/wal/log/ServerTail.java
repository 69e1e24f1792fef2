package com.dbw.postgres.internal.wal.log;

import com.dbw.DbwException;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import com.dbw.spi.Resources;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.Optional;

/**
 * The WAL of a running server, as far as it is flushed. What is only written could still be lost in
 * a power cut, and with it a commit that dbw had shown.
 */
public final class ServerTail implements WalInput {
  /** An expression for how far the log has been flushed, as a number. */
  public static final String FLUSHED = "(pg_current_wal_flush_lsn() - '0/0')::bigint";

  private static final String AWAIT = Resources.text(ServerTail.class, "await.sql");
  private static final long LONGEST_WAIT_MS = 100;

  /** After so long without new WAL, the server looks for it less often. */
  private static final Duration QUIET = Duration.ofSeconds(2);

  private static final int BUSY_PAUSE_MS = 1;
  private static final int QUIET_PAUSE_MS = 5;

  private final Link link;
  private final String timeline;
  private final int size;
  private final int magic;
  private long end;
  private long lastGrowth = System.nanoTime();

  /**
   * Reads the header of a position's segment.
   *
   * @param timeline the first eight digits of the segments' names
   */
  public ServerTail(Link link, String timeline, int size, long from) {
    this.link = link;
    this.timeline = timeline;
    this.size = size;
    this.end = new Sql(link).one("select " + FLUSHED, row -> row.getLong(1));
    // A checkpoint can begin a segment, whose header is then not written yet.
    long written = Math.min(from, end - 1);
    byte[] header =
        fetch(written & -(long) size, WalSegments.LONG_HEADER)
            .orElseThrow(
                () ->
                    new DatabaseException(
                        DatabaseException.Reason.UNAVAILABLE,
                        "The WAL since the last checkpoint is not on this timeline. Wait for the next, or run CHECKPOINT.",
                        null));
    this.magic = Bytes.u16(header, 0);
    if (!WalSegments.isMagic(magic) || Bytes.i32(header, 36) != WalSegments.PAGE) {
      throw new DbwException(
          "dbw reads only the WAL of PostgreSQL 13 to 18 with 8 kB pages. Use triggers.");
    }
  }

  /** Waits a little for more WAL, and lets a reader of this input go on into it. */
  public void await(Duration wait, WalReader reader) {
    // It always sleeps once: on a busy server, dbw would otherwise ask again after every commit.
    int pause = System.nanoTime() - lastGrowth < QUIET.toNanos() ? BUSY_PAUSE_MS : QUIET_PAUSE_MS;
    long known = end;
    Optional<byte[]> more =
        link.call(
            connection -> {
              try (PreparedStatement statement = connection.prepareStatement(AWAIT)) {
                statement.setLong(1, known);
                statement.setDouble(2, (pause - 0.5) / 1000); // pg_sleep rounds up to a millisecond
                statement.setInt(
                    3, (int) Math.max(1, Math.min(wait.toMillis(), LONGEST_WAIT_MS) / pause));
                statement.setString(4, "pg_wal/" + name(known));
                statement.setLong(5, known - start(known));
                statement.setLong(6, WalReader.CHUNK - known % WalReader.CHUNK);
                ResultSet result = statement.executeQuery();
                result.next();
                end = result.getLong(1);
                return Optional.ofNullable(result.getBytes(2));
              }
            });
    if (end != known) {
      lastGrowth = System.nanoTime();
      reader.extend(more.orElse(null));
    }
  }

  /** Returns the name of the segment that holds a position. */
  public String name(long lsn) {
    return WalSegments.name(timeline, lsn, size);
  }

  @Override
  public int magic() {
    return magic;
  }

  @Override
  public int size() {
    return size;
  }

  @Override
  public long end() {
    return end;
  }

  /** The part of the array that lies beyond the end is left as it is, and counts as read. */
  @Override
  public int read(long lsn, byte[] into, int length) {
    int wanted = (int) Math.min(length, end - lsn);
    byte[] bytes = fetch(lsn, wanted).orElse(null);
    if (bytes == null) {
      return -1;
    }
    System.arraycopy(bytes, 0, into, 0, bytes.length);
    return bytes.length == wanted ? length : bytes.length;
  }

  private Optional<byte[]> fetch(long lsn, int length) {
    return ServerFiles.fetch(link, name(lsn), lsn % size, length);
  }
}

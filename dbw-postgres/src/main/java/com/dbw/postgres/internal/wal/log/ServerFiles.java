package com.dbw.postgres.internal.wal.log;

import com.dbw.DbwException;
import com.dbw.internal.spill.TempFile;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Link;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGStatement;

/** The files of a log, read through the server that writes them. */
public final class ServerFiles implements WalFiles {
  /**
   * So much is copied to a temporary file for the second pass, since a checkpoint may recycle the
   * oldest segments after the first.
   */
  private static final long MAX_COPIED = 1L << 30;

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(10);

  /** The function that reads the files. */
  public static final String READER = "pg_read_binary_file(text, bigint, bigint, boolean)";

  /** An expression for how far the log has been written, as a number. */
  public static final String WRITTEN =
      "(case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end - '0/0')::bigint";

  private final Sql sql;
  private final TempFile copies = new TempFile();
  private final Map<Part, Copy> copied = new HashMap<>();
  private @Nullable Part prefetchedPart;
  private CompletableFuture<Optional<byte[]>> prefetch =
      CompletableFuture.completedFuture(Optional.empty());
  private long end;

  private record Part(String name, long offset, int length) {}

  private record Copy(long position, int length) {}

  /** Checks the role's rights, and waits until what has been committed is in the files. */
  public ServerFiles(Link link) {
    this.sql = new Sql(link);
    String role =
        sql.one(
            "select case when has_function_privilege('pg_ls_waldir()', 'execute')"
                + " and has_function_privilege(?, 'execute') then '' else quote_ident(current_user) end",
            row -> row.getString(1),
            READER);
    if (!role.isEmpty()) {
      throw new DbwException(
          ("The role %s may not read the WAL. Connect as a superuser, or copy the server's folder pg_wal and add --files with the copy."
                  + " Do it soon: each checkpoint recycles old WAL."
                  + " This grant, made in this database, also works, but lets the role read all of the server's data:"
                  + " GRANT EXECUTE ON FUNCTION pg_ls_waldir(), %s TO %s")
              .formatted(role, READER, role));
    }
    awaitCommits(sql, WRITTEN);
  }

  /**
   * Waits until a position has passed the commits so far, and returns it. An asynchronous commit is
   * written and flushed within three times wal_writer_delay; other records may take much longer.
   *
   * @param position an expression, such as {@link #WRITTEN}
   */
  public static long awaitCommits(Sql sql, String position) {
    long[] now =
        sql.one(
            "select (case when pg_is_in_recovery() then 0 else pg_current_wal_insert_lsn() - '0/0' end)::bigint,"
                + " setting::bigint from pg_settings where name = 'wal_writer_delay'",
            row -> new long[] {row.getLong(1), row.getLong(2)});
    long deadline = System.nanoTime() + Duration.ofMillis(3 * now[1]).toNanos();
    while (true) {
      boolean isLate = System.nanoTime() - deadline > 0;
      long reached = sql.one("select " + position, row -> row.getLong(1));
      if (reached >= now[0] || isLate) {
        return reached;
      }
      LockSupport.parkNanos(BETWEEN_LOOKS.toNanos());
    }
  }

  @Override
  public Set<String> names() {
    end = sql.one("select " + WRITTEN, row -> row.getLong(1));
    return Set.copyOf(
        sql.list("select name from pg_catalog.pg_ls_waldir()", row -> row.getString(1)));
  }

  @Override
  public OptionalLong end() {
    return OptionalLong.of(end);
  }

  @Override
  public int read(String name, long offset, byte[] into, int length) {
    Part part = new Part(name, offset, length);
    Copy copy = copied.get(part);
    if (copy != null) {
      copies.read(copy.position, into, copy.length);
      return copy.length;
    }
    Optional<byte[]> prefetched = awaitPrefetch();
    byte[] bytes =
        (part.equals(prefetchedPart) && prefetched.isPresent() ? prefetched : fetch(part))
            .orElse(null);
    if (bytes == null) {
      return -1;
    } else if (length
        > WalSegments.PAGE) { // not just a header, so fetch the next part while this one is parsed
      Part next = new Part(name, offset + length, length);
      prefetchedPart = next;
      prefetch = CompletableFuture.supplyAsync(() -> fetch(next));
    }
    if (copies.size() < MAX_COPIED) {
      copied.put(part, new Copy(copies.append(bytes, bytes.length), bytes.length));
    }
    System.arraycopy(bytes, 0, into, 0, bytes.length);
    return bytes.length;
  }

  @Override
  public void close() {
    awaitPrefetch();
    copies.close();
  }

  /** Waits for what is being read ahead. If that fails, so will the reading that needs it. */
  private Optional<byte[]> awaitPrefetch() {
    return prefetch.exceptionally(failure -> Optional.empty()).join();
  }

  private Optional<byte[]> fetch(Part part) {
    return fetch(sql.link(), part.name, part.offset, part.length);
  }

  /** Returns a part of one of the files, unless that is gone. */
  static Optional<byte[]> fetch(Link link, String name, long offset, int length) {
    return link.call(
        connection -> {
          try (PreparedStatement statement =
              connection.prepareStatement(
                  "select pg_catalog.pg_read_binary_file('pg_wal/' || ?, ?, ?, true)")) {
            // Binary from the first call: hex would be twice the bytes.
            statement.unwrap(PGStatement.class).setPrepareThreshold(-1);
            statement.setString(1, name);
            statement.setLong(2, offset);
            statement.setLong(3, length);
            ResultSet result = statement.executeQuery();
            return Optional.ofNullable(result.next() ? result.getBytes(1) : null);
          }
        });
  }
}

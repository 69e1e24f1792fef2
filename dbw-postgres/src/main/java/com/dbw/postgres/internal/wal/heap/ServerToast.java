package com.dbw.postgres.internal.wal.heap;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Link;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Out-of-line values from the server's TOAST tables, for those that an update left alone and the
 * WAL therefore lacks. A value is never changed in place, so it is either exact or gone.
 */
public final class ServerToast {
  private final Sql sql;
  private final Map<Long, String> names = new HashMap<>();
  private final Set<Long> unreadable = new HashSet<>();

  public ServerToast(Link link) {
    this.sql = new Sql(link);
  }

  /** Returns a value's stored bytes, or null if it is gone or this role may not read it. */
  public byte @Nullable [] find(long table, long id, int size) {
    if (unreadable.contains(table)) {
      return null;
    }
    try {
      String name =
          names.computeIfAbsent(
              table, oid -> sql.one("select ?::oid::regclass::text", row -> row.getString(1), oid));
      return sql.once(
              "select string_agg(chunk_data, '' order by chunk_seq) from %s where chunk_id = ?::oid"
                  .formatted(name),
              result -> Optional.ofNullable(result.next() ? result.getBytes(1) : null),
              id)
          .filter(bytes -> bytes.length == size)
          .orElse(null);
    } catch (DatabaseException e) {
      unreadable.add(table); // it is locked by a migration, is dropped, or needs a superuser
      return null;
    }
  }

  /** Forgets what it knows of the tables, as is needed after a migration. */
  public void reset() {
    unreadable.clear();
    names.clear();
  }
}

package com.dbw.jdbc.internal.capture;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.jdbc.internal.capture.UnlistedNameCache.Entry;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the writes that reach a watched table through a view, a parent, a partition or a child. */
final class IndirectWriteDetector {
  private final CaptureContext context;
  private final Vendor vendor;
  private final GapNotices gaps;
  private final String url;

  /** Replaces the shared cache after DDL that other connections cannot see yet. */
  private @Nullable UnlistedNameCache uncommitted;

  IndirectWriteDetector(CaptureContext context, Vendor vendor, GapNotices gaps, String url) {
    this.context = context;
    this.vendor = vendor;
    this.gaps = gaps;
    this.url = url;
  }

  GapNotices gaps() {
    return gaps;
  }

  /** Returns the notice for a write to a name, unless that is known to reach no watched table. */
  Optional<Notice> check(TableName name) throws SQLException {
    UnlistedNameCache cache = uncommitted == null ? context.unlistedNames() : uncommitted;
    Entry last = cache.find(url, name);
    Entry entry = last != null && last.reuse() ? last : lookUp(name, cache, last);
    return entry == null
        ? Optional.of(gaps.statement("the proxy could not look " + name + " up"))
        : Optional.ofNullable(entry.watched).map(watched -> gaps.indirectWrite(name, watched));
  }

  /** Drops the answers that the connection's DDL may have changed. */
  void afterDdl() throws SQLException {
    if (vendor.commitsEachStatement()) {
      context.unlistedNames().clear();
    } else {
      uncommitted = new UnlistedNameCache();
    }
  }

  void afterTransaction() {
    if (uncommitted != null) {
      uncommitted = null;
      context.unlistedNames().clear();
    }
  }

  /** Returns null if the database's catalog cannot be read. */
  private @Nullable Entry lookUp(TableName name, UnlistedNameCache cache, @Nullable Entry last)
      throws SQLException {
    if (context.watchedTables().excludes(name)) {
      return cache.put(url, name, null);
    }
    boolean isInTransaction = !vendor.commitsEachStatement();
    Entry entry = null;
    Exception failure = null;
    if (isInTransaction) {
      vendor.guard();
    }
    try {
      TableName watched =
          vendor.reachableTables(name).stream()
              .filter(context.watchedTables()::watches)
              .flatMap(List::stream)
              .filter(context.watchedTables()::mayWatch)
              .findFirst()
              .orElse(null);
      entry = cache.put(url, name, watched);
      if (watched != null && last != null && last.hasLetWritesPass()) {
        context.dispatcher().announce(gaps.becameRelated(name, watched));
      }
    } catch (SQLException | RuntimeException e) {
      failure = e;
    }
    if (isInTransaction) {
      vendor.unguard(failure);
    }
    return entry;
  }
}

package com.dbw.spi.portable;

import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.Coverage;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation;
import com.dbw.spi.portable.Backend.Found;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Creates and removes a backend's triggers, and records that in the {@link WatchRegistry}. DDL may
 * commit, so it never runs under the lock on dbw_state, and each step can be repeated after any
 * failure.
 */
final class PortableInstallation implements Installation {
  private final Sql sql;
  private final Backend backend;
  private final Layouts layouts;
  private final PortableLog log;
  private final WatchRegistry registry;
  private final Map<String, Table> lastRead = new HashMap<>();
  private final Set<TableName> uncaptured = new HashSet<>();

  /** By table id, the id of the gap for a truncation that the last snapshot found unreported. */
  private final Map<String, String> truncations = new HashMap<>();

  PortableInstallation(Sql sql, Backend backend, Layouts layouts, PortableLog log) {
    this.sql = sql;
    this.backend = backend;
    this.layouts = layouts;
    this.log = log;
    this.registry = new WatchRegistry(sql);
  }

  @Override
  public String fingerprint(Watch watch) {
    return Layouts.digest(
        StateRow.read(sql).installation() + registry.fingerprint(watch) + backend.fingerprint());
  }

  @Override
  public Optional<CachedPlan> recall(Watch watch) {
    try {
      return registry.cached(watch, fingerprint(watch));
    } catch (DatabaseException e) {
      if (e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  @Override
  public void remember(Watch watch, String fingerprint, String checksum, List<String> remarks) {
    log.locked(() -> registry.remember(watch, fingerprint, checksum, remarks));
  }

  @Override
  public Snapshot snapshot() {
    lastRead.clear();
    uncaptured.clear();
    Set<OwnTable> own = backend.ownTables();
    boolean hasRegistry = own.contains(OwnTable.WATCH) && own.contains(OwnTable.LISTING);
    List<String> unrecorded = hasRegistry ? registry.owingGaps() : List.of();
    findTruncations(own);
    List<TableFacts> tables = new ArrayList<>();
    for (Found found : log.storedSchemaChanges().readTables()) {
      Table table = found.table();
      lastRead.put(table.id(), table);
      boolean needsGap = unrecorded.contains(table.id()) || truncations.containsKey(table.id());
      Triggers triggers = needsGap ? Triggers.BROKEN : found.triggers();
      if (triggers != Triggers.WORKING) {
        uncaptured.add(table.name());
      }
      tables.add(
          new TableFacts(
              table.id(),
              table.name(),
              table.columns(),
              Map.of(),
              triggers,
              found.obstacle(),
              found.nature()));
    }
    return new Snapshot(state(own), tables, hasRegistry ? registry.read() : Map.of());
  }

  private void findTruncations(Set<OwnTable> own) {
    truncations.clear();
    if (own.contains(OwnTable.GAP)) {
      backend
          .truncations()
          .forEach((id, token) -> truncations.put(id, PortableLog.truncationId(id, token)));
      truncations.values().removeIf(log::hasGap);
    }
  }

  private State state(Set<OwnTable> own) {
    if (own.isEmpty()) {
      return State.ABSENT;
    }
    boolean complete = own.size() == OwnTable.values().length && StateRow.find(sql).isPresent();
    return complete && backend.isSound() ? State.SOUND : State.DAMAGED;
  }

  @Override
  public void install() {
    Set<OwnTable> missing = EnumSet.allOf(OwnTable.class);
    missing.removeAll(backend.ownTables());
    backend.install(missing);
    if (StateRow.find(sql).isEmpty()) {
      StateRow.create(sql);
    }
  }

  @Override
  public void register(Watch watch) {
    log.locked(() -> registry.add(watch));
  }

  @Override
  public void attach(Watch watch, TableFacts facts) {
    Table table = Objects.requireNonNull(lastRead.get(facts.id()));
    boolean wasOwed = registry.owingGaps().contains(table.id());
    log.locked(
        () -> {
          layouts.store(table);
          // Noted first: if dbw dies once the trigger is repaired, the next run still stores the
          // gap.
          registry.oweGap(table.id(), wasOwed || facts.triggers() != Triggers.WORKING);
        });
    Optional<Instant> since = registry.since(table.id());
    long before =
        since.isPresent() || truncations.containsKey(table.id())
            ? log.advance().stored().last()
            : 0;
    boolean made = backend.createTriggers(table) || wasOwed;
    if (made || since.isEmpty()) {
      awaitOpenTransactions(table);
    }
    String truncation = truncations.get(table.id());
    log.locked(
        () -> {
          if (truncation != null) {
            log.storeGap(truncation, before, table.name());
          }
          if (made && since.isPresent()) {
            log.storeGap(UUID.randomUUID().toString(), before, table.name());
          }
          registry.oweGap(table.id(), false);
          Instant now = backend.now();
          registry.endPause(table.id(), now);
          registry.list(watch, table, made || truncation != null ? now : since.orElse(now));
        });
    uncaptured.remove(table.name());
  }

  private void awaitOpenTransactions(Table table) {
    try {
      backend.awaitOpenTransactions(table);
    } catch (DatabaseException e) {
      // No watch lists the table yet, so nobody else would remove its new triggers.
      if (registry.since(table.id()).isEmpty()) {
        backend.dropTriggers(table.id());
      }
      throw e;
    }
  }

  @Override
  public boolean release(Watch watch, WatchedTable table) {
    Optional<Instant> since = registry.since(table.id());
    Instant now = backend.now();
    boolean removed = dropUnlessShared(watch, table);
    log.locked(() -> registry.unlist(watch, table.id()));
    // Again: if two watches leave at once, each has just seen the other still listed.
    removed = removed || dropUnlessShared(watch, table);
    if (removed && since.isPresent()) {
      log.locked(() -> registry.startPause(table, since.get(), now));
    }
    return removed;
  }

  private boolean dropUnlessShared(Watch watch, WatchedTable table) {
    if (registry.isListedByOthers(watch, table.id())) {
      return false;
    }
    backend.dropTriggers(table.id());
    return true;
  }

  @Override
  public void unregister(Watch watch) {
    // A repeated call may find some tables gone already.
    if (backend.ownTables().containsAll(Set.of(OwnTable.STATE, OwnTable.WATCH))) {
      log.locked(() -> registry.remove(watch));
      if (!registry.isEmpty()) {
        return;
      }
    }
    backend.uninstall();
  }

  @Override
  public void purge() {
    backend.uninstall();
    backend.dropLeftovers();
  }

  @Override
  public Coverage coverage(Instant from) {
    return registry.coverage(from, uncaptured);
  }

  @Override
  public void reviewPauses() {
    for (String id : registry.paused()) {
      if (!lastRead.containsKey(id)) {
        log.locked(() -> registry.endPause(id, backend.now()));
      }
    }
  }

  @Override
  public boolean storeSchemaChanges() {
    try {
      log.storedSchemaChanges().storeIfRead();
    } catch (DatabaseException e) {
      // The repair of a trigger must not wait for this, since writes may fail until then. The next
      // look tries again, and a reading of the history reports the error.
      if (e.reason() == Reason.UNAVAILABLE || e.reason() == Reason.NOT_INSTALLED) {
        throw e;
      }
    }
    return true;
  }

  @Override
  public Storage storage() {
    return new Storage(sql.number("select count(*) from dbw_log"), null);
  }
}

package com.dbw.internal.local;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.Coverage;
import com.dbw.spi.HistoryTransfer;
import com.dbw.spi.Installation;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers what readers ask of an installation for the runs of a {@link JoinedLog} too. */
record JoinedInstallation(LocalHistory history, Installation database) implements Installation {

  @Override
  public Coverage coverage(Instant from) {
    return history.ask(
        parts -> {
          if (parts.local() == null && !history.isTemporary()) {
            return database.coverage(from);
          }
          Coverage present =
              parts.installation() == null
                  ? new Coverage(Map.of(), List.of())
                  : database.coverage(Instant.EPOCH);
          Index index = parts.local() == null ? Index.EMPTY : parts.local().index();
          return RunCoverage.of(index, present, this::tableNames, from, history.isTemporary());
        });
  }

  private List<TableName> tableNames() {
    return database.snapshot().tables().stream().map(TableFacts::name).toList();
  }

  @Override
  public List<Gap> gapsReachingBackTo(long no) {
    return history.ask(
        parts ->
            parts.local() != null && parts.isLocal(no)
                ? parts.local().gapsReachingBackTo(no)
                : database.gapsReachingBackTo(no));
  }

  @Override
  public Set<TableName> takenUpAsNew() {
    return history.ask(
        parts -> {
          Set<TableName> tables = new HashSet<>();
          if (parts.local() != null) {
            parts.local().index().runs().forEach(run -> tables.addAll(run.takenUpAsNew()));
          }
          if (parts.installation() != null) {
            tables.addAll(database.takenUpAsNew());
          }
          return tables;
        });
  }

  @Override
  public String fingerprint(Watch watch) {
    return database.fingerprint(watch);
  }

  @Override
  public Optional<CachedPlan> recall(Watch watch) {
    return database.recall(watch);
  }

  @Override
  public void remember(Watch watch, String fingerprint, String checksum, List<String> remarks) {
    database.remember(watch, fingerprint, checksum, remarks);
  }

  @Override
  public Snapshot snapshot() {
    return database.snapshot();
  }

  @Override
  public void install() {
    database.install();
  }

  @Override
  public void limitHistory(Watch watch, @Nullable Long bytes) {
    database.limitHistory(watch, bytes);
  }

  @Override
  public void register(Watch watch) {
    database.register(watch);
  }

  @Override
  public void attach(Watch watch, TableFacts table) {
    database.attach(watch, table);
  }

  @Override
  public boolean release(Watch watch, WatchedTable table) {
    return database.release(watch, table);
  }

  @Override
  public void unregister(Watch watch) {
    database.unregister(watch);
  }

  @Override
  public void purge() {
    database.purge();
  }

  @Override
  public void reviewPauses() {
    database.reviewPauses();
  }

  @Override
  public boolean storeSchemaChanges() {
    return database.storeSchemaChanges();
  }

  @Override
  public void passOver(Watch watch, List<TableFacts> tables) {
    database.passOver(watch, tables);
  }

  @Override
  public boolean storeGap(String key, Notice gap) {
    return database.storeGap(key, gap);
  }

  @Override
  public Hierarchy hierarchy() {
    return database.hierarchy();
  }

  @Override
  public boolean hasCompany() {
    return database.hasCompany();
  }

  @Override
  public Optional<HistoryTransfer> transfer() {
    return database.transfer();
  }

  @Override
  public Storage storage() {
    return database.storage();
  }
}

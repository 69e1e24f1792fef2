package com.dbw;

import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.Storage;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import com.dbw.spi.LogicalCapture.Subscriber;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is watched in a database and what is not, by whom, and how much is stored.
 *
 * @param storage null where dbw is not installed
 * @param subscribers the logical captures that are running, or have left something behind
 */
public record Status(
    Database database,
    @Nullable Storage storage,
    Map<String, Mark> marks,
    List<TableStatus> tables,
    List<Subscriber> subscribers) {

  /**
   * One table.
   *
   * @param watches the watches that list it
   * @param obstacle why this role cannot watch it
   */
  public record TableStatus(
      TableName name, Triggers triggers, List<Watch> watches, @Nullable String obstacle) {

    /** Tells whether this role's watches leave the table out because of its obstacle. */
    public boolean isSkipped() {
      return obstacle != null && triggers != Triggers.WORKING;
    }
  }

  /** Describes the tables of a snapshot. */
  public static Status of(
      Database database, Snapshot snapshot, @Nullable Storage storage, Map<String, Mark> marks) {
    Map<TableName, List<Watch>> byName = new HashMap<>();
    Map<String, List<Watch>> byId = new HashMap<>();
    snapshot
        .watches()
        .forEach(
            (watch, watchedTables) -> {
              for (WatchedTable entry : watchedTables) {
                byName.computeIfAbsent(entry.name(), name -> new ArrayList<>()).add(watch);
                byId.computeIfAbsent(entry.id(), id -> new ArrayList<>()).add(watch);
              }
            });
    List<TableStatus> tables = new ArrayList<>();
    for (TableFacts table : snapshot.tables()) {
      if (table.nature() == Nature.TOOL
          ? table.triggers() != Triggers.NONE
          : table.nature() != Nature.OTHER) {
        List<Watch> watches =
            byId.getOrDefault(table.id(), byName.getOrDefault(table.name(), List.of()));
        tables.add(new TableStatus(table.name(), table.triggers(), watches, table.obstacle()));
      }
    }
    return new Status(database, storage, marks, tables, List.of());
  }

  /** Returns this status with the logical captures. */
  public Status with(List<Subscriber> others) {
    return new Status(database, storage, marks, tables, others);
  }
}

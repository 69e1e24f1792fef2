package com.dbw.internal.provision;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The tables on which the database has refused capture in this run. No catalog tells beforehand, so
 * each is tried once, and from then on has the refusal as its obstacle.
 */
final class RefusedTables {
  private final Map<String, String> obstacles = new HashMap<>();

  /** Runs a step that attaches a table, and notes it if it is refused. */
  void attempt(TableFacts table, Runnable attach) {
    try {
      attach.run();
    } catch (DatabaseException e) {
      if (e.reason() != DatabaseException.Reason.REFUSED || table.triggers() == Triggers.WORKING) {
        throw e;
      }
      obstacles.put(table.id(), String.valueOf(e.getMessage()));
    }
  }

  Set<String> ids() {
    return obstacles.keySet();
  }

  Snapshot markIn(Snapshot snapshot) {
    return new Snapshot(
        snapshot.state(),
        snapshot.tables().stream().map(this::marked).toList(),
        snapshot.watches());
  }

  private TableFacts marked(TableFacts table) {
    return table.obstacle() != null || !obstacles.containsKey(table.id())
        ? table
        : new TableFacts(
            table.id(),
            table.name(),
            table.columns(),
            table.partitions(),
            table.triggers(),
            obstacles.get(table.id()),
            table.nature());
  }
}

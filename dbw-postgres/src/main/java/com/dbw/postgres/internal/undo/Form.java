package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.TableName;
import com.dbw.spi.Replay.Step;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * What the steps that one statement can make have in common.
 *
 * @param changed the columns that an update changes
 * @param unseen the columns whose values are not known, and so are neither written nor compared
 */
record Form(TableName table, Kind kind, Set<String> changed, Set<String> unseen) {

  static Form of(Step step) {
    Set<String> changed = new HashSet<>();
    Set<String> unseen = new HashSet<>();
    for (int i = 0; i < step.table().columns().size(); i++) {
      if (step.changes(i)) {
        changed.add(step.table().columns().get(i).name());
      } else if (step.canDoWithout(i)) {
        unseen.add(step.table().columns().get(i).name());
      }
    }
    return new Form(step.table().name(), step.kind(), changed, unseen);
  }

  /** An update that changed nothing needs no statement. */
  boolean isIdle() {
    return kind == Kind.UPDATE && changed.isEmpty();
  }

  boolean changesAny(Collection<String> columns) {
    return columns.stream().anyMatch(changed::contains);
  }
}

package com.dbw.render.snapshot;

import com.dbw.Notice;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Folds each table's schema changes into one, from its first definition to its last. Whether dbw
 * sees CREATE TABLE and a later ALTER TABLE as one change or as two is a matter of timing.
 */
final class NetSchemaChanges {
  private NetSchemaChanges() {}

  static List<Notice> of(List<Notice> notices) {
    List<List<Notice>> chains = new ArrayList<>();
    // By database and the name that a table has now, or had when it was dropped.
    Map<List<?>, List<Notice>> open = new HashMap<>();
    for (Notice notice : notices) {
      SchemaChange change = notice.change();
      List<Notice> chain = null;
      if (change != null) {
        TableDefinition first = Objects.requireNonNullElse(change.before(), change.latest());
        chain = open.remove(List.of(notice.database(), first.name()));
        chain = chain != null && continues(chain, change) ? chain : null;
      }
      if (chain == null) {
        chain = new ArrayList<>();
        chains.add(chain);
      }
      chain.add(notice);
      if (change != null) {
        open.put(List.of(notice.database(), change.latest().name()), chain);
      }
    }
    return chains.stream().flatMap(chain -> fold(chain).stream()).toList();
  }

  /** Not where a table has taken another's name, as when two swap theirs. */
  private static boolean continues(List<Notice> chain, SchemaChange next) {
    TableDefinition left = change(chain.get(chain.size() - 1)).after();
    TableDefinition found = next.before();
    return left == null ? found == null : (found != null && found.id().equals(left.id()));
  }

  private static Optional<Notice> fold(List<Notice> chain) {
    Notice first = chain.get(0);
    if (chain.size() == 1) {
      return Optional.of(first);
    }
    Set<String> converted = new HashSet<>();
    chain.forEach(notice -> converted.addAll(change(notice).converted()));
    TableDefinition before = change(first).before();
    TableDefinition after = change(chain.get(chain.size() - 1)).after();
    return (before == null && after == null)
        ? Optional.empty()
        : new SchemaChange(before, after, converted).notice(first.database(), first.at());
  }

  private static SchemaChange change(Notice notice) {
    return Objects.requireNonNull(notice.change());
  }
}

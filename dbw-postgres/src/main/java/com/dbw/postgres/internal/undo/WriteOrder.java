package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.internal.spill.HashIndex;
import com.dbw.internal.undo.KeyHash;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.undo.Schema.UniqueIndex;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts net steps into groups, and the groups into an order that the constraints allow: a unique
 * value is freed before it is taken, a parent comes before its child, and goes after it.
 *
 * <p>Where there is no such order, there are two remedies. An update that frees a unique value for
 * another update, as in a swap, becomes a delete and an insert. A foreign key that would close a
 * cycle is to be dropped for the time.
 *
 * <p>Values are compared by {@link KeyHash}. Where that misjudges, a remedy is needless, or a
 * constraint refuses the script. No row comes out wrong.
 */
final class WriteOrder {
  private static final List<Kind> KINDS = List.of(Kind.DELETE, Kind.UPDATE, Kind.INSERT);

  private final Schema schema;
  private final StepGroup.Store store;
  private final Map<TableName, Map<Kind, StepGroup>> groups = new LinkedHashMap<>();

  /** For each group, those that must come before it. */
  private final Map<StepGroup, List<StepGroup>> prerequisites = new HashMap<>();

  /** The values that one group's steps give up, or take, in some columns. */
  private record Values(StepGroup group, boolean taken, List<String> used, List<String> compared) {
    boolean mayExist() {
      return group.kind() != (taken ? Kind.DELETE : Kind.INSERT) && group.writesAny(used);
    }

    /** Passes each step on with its hash. NULL equals nothing, so such steps are left out. */
    void forEach(ObjLongConsumer<Step> action) {
      Predicate<Step> writes = group.writerOf(used);
      List<Integer> positions = group.positions(compared);
      group.forEach(
          (step, index) -> {
            Row row = Objects.requireNonNull(taken ? step.to() : step.from());
            if (writes.test(step) && positions.stream().noneMatch(i -> row.get(i).isNull())) {
              action.accept(step, KeyHash.of(0, row, compared));
            }
          });
    }

    boolean overlap(Values other) {
      if (!mayExist() || !other.mayExist()) {
        return false;
      }
      try (HashIndex own = hashes()) {
        boolean[] found = {false};
        other.forEach((step, hash) -> found[0] |= own.get(hash) != HashIndex.NONE);
        return found[0];
      }
    }

    /** Returns the steps' numbers by their hashes. */
    HashIndex hashes() {
      HashIndex index = new HashIndex(group.size());
      forEach((step, hash) -> index.add(hash, step.no()));
      return index;
    }
  }

  private record Edge(StepGroup earlier, StepGroup later) {}

  WriteOrder(Schema schema, StepGroup.Store store) {
    this.schema = schema;
    this.store = store;
  }

  /** Takes the step at an index of the store. */
  void add(int index, Step step) {
    group(step.table().name(), step.kind()).add(index, step);
  }

  /** Returns the groups in their order, and adds the foreign keys that must be dropped to a set. */
  List<StepGroup> sort(Set<ForeignKey> dropped) {
    for (TableName table : groups.keySet()) {
      splitUpdates(table);
      orderByUniqueIndexes(table);
    }
    // Those that are NOT VALID cannot be dropped, so they decide the order first.
    schema.foreignKeys().stream()
        .filter(key -> groups.containsKey(key.parent()) && !key.canWait())
        .sorted(Comparator.comparing(ForeignKey::validated))
        .forEach(
            key -> {
              if (!dropped.contains(key) && !orderBy(key)) {
                dropped.add(key);
              }
            });
    Set<StepGroup> sorted = new LinkedHashSet<>();
    for (Kind kind : KINDS) {
      groups.keySet().forEach(table -> addAfterPrerequisites(group(table, kind), sorted));
    }
    return sorted.stream().filter(group -> group.size() > 0).toList();
  }

  private StepGroup group(TableName table, Kind kind) {
    return groups
        .computeIfAbsent(table, name -> new HashMap<>())
        .computeIfAbsent(kind, each -> new StepGroup(relation(table), kind, store));
  }

  private List<StepGroup> groupsOf(TableName table) {
    return groups.containsKey(table)
        ? KINDS.stream().map(kind -> group(table, kind)).toList()
        : List.of();
  }

  private Relation relation(TableName table) {
    return Objects.requireNonNull(schema.tables().get(table));
  }

  /** Turns the updates that no UPDATE can make into deletes and inserts. */
  private void splitUpdates(TableName table) {
    StepGroup updates = group(table, Kind.UPDATE);
    List<Attribute> columns = updates.table().columns();
    List<Integer> identities =
        updates.changed().stream().filter(i -> columns.get(i).alwaysIdentity()).toList();
    List<UniqueIndex> indexes =
        updates.table().uniqueIndexes().stream()
            .filter(index -> updates.size() > 1 && updates.writesAny(index.used()))
            .toList();
    if (identities.isEmpty() && indexes.isEmpty()) {
      return;
    }
    try (HashIndex inTheWay = new HashIndex(updates.size())) {
      indexes.forEach(index -> findInTheWay(updates, index, inTheWay));
      StepGroup rest = new StepGroup(updates.table(), Kind.UPDATE, store);
      updates.forEach(
          (step, index) -> {
            boolean needsSplit =
                inTheWay.get(step.no()) != HashIndex.NONE
                    || identities.stream().anyMatch(step::changes);
            if (needsSplit && canBeInserted(step, columns)) {
              group(table, Kind.DELETE).add(index, step);
              group(table, Kind.INSERT).add(index, step);
            } else {
              rest.add(index, step);
            }
          });
      Objects.requireNonNull(groups.get(table)).put(Kind.UPDATE, rest);
    }
  }

  /** Notes, by their numbers, the updates that give up a value which another one takes. */
  private static void findInTheWay(StepGroup updates, UniqueIndex index, HashIndex found) {
    try (HashIndex takers = new Values(updates, true, index.used(), index.compared()).hashes()) {
      new Values(updates, false, index.used(), index.compared())
          .forEach(
              (step, hash) -> {
                if (takers.get(hash, no -> no != step.no()) != HashIndex.NONE) {
                  found.add(step.no(), 0);
                }
              });
    }
  }

  private static boolean canBeInserted(Step step, List<Attribute> columns) {
    return IntStream.range(0, columns.size())
        .allMatch(i -> columns.get(i).generated() || !step.canDoWithout(i));
  }

  private void orderByUniqueIndexes(TableName table) {
    List<StepGroup> own = groupsOf(table);
    for (int i = 0; i < own.size(); i++) {
      for (StepGroup later : own.subList(i + 1, own.size())) {
        StepGroup earlier = own.get(i);
        if (relation(table).uniqueIndexes().stream()
            .anyMatch(index -> passesOn(earlier, later, index.used(), index.compared()))) {
          prerequisitesOf(later).add(earlier);
        }
      }
    }
  }

  private static boolean passesOn(
      StepGroup giver, StepGroup taker, List<String> used, List<String> compared) {
    return new Values(giver, false, used, compared)
        .overlap(new Values(taker, true, used, compared));
  }

  /** Adds the order that a foreign key needs, or returns false if there is none. */
  private boolean orderBy(ForeignKey key) {
    List<Edge> edges = edgesOf(key);
    if (edges == null) {
      return false;
    }
    List<Edge> added = new ArrayList<>();
    for (Edge edge : edges) {
      if (edge.earlier == edge.later) {
        // A key is checked when the statement ends, so rows in one batch may refer to each other.
        if (edge.later.kind() != Kind.UPDATE && edge.later.isOneBatch()) {
          continue;
        }
      }
      if (addAfterPrerequisites(edge.earlier, new HashSet<>()).contains(edge.later)) {
        added.forEach(each -> prerequisitesOf(each.later).remove(each.earlier));
        return false;
      }
      prerequisitesOf(edge.later).add(edge.earlier);
      added.add(edge);
    }
    return true;
  }

  /** Returns null if a parent's key passes to another row, which its children would not survive. */
  private @Nullable List<Edge> edgesOf(ForeignKey key) {
    List<String> parentKey = key.comparedOf(key.parentColumns());
    List<String> childKey = key.comparedOf(key.childColumns());
    List<Edge> edges = new ArrayList<>();
    for (StepGroup parents : groupsOf(key.parent())) {
      for (StepGroup others : groupsOf(key.parent())) {
        if (passesOn(parents, others, key.parentColumns(), parentKey)) {
          return null;
        }
      }
      for (StepGroup children : groupsOf(key.child())) {
        for (boolean taken : List.of(true, false)) {
          if (new Values(parents, taken, key.parentColumns(), parentKey)
              .overlap(new Values(children, taken, key.childColumns(), childKey))) {
            edges.add(taken ? new Edge(parents, children) : new Edge(children, parents));
          }
        }
      }
    }
    return edges;
  }

  private List<StepGroup> prerequisitesOf(StepGroup group) {
    return prerequisites.computeIfAbsent(group, each -> new ArrayList<>());
  }

  /** Adds a group to a set, after all that must come before it, and returns the set. */
  private Set<StepGroup> addAfterPrerequisites(StepGroup group, Set<StepGroup> sorted) {
    if (!sorted.contains(group)) {
      prerequisitesOf(group).forEach(earlier -> addAfterPrerequisites(earlier, sorted));
      sorted.add(group);
    }
    return sorted;
  }
}

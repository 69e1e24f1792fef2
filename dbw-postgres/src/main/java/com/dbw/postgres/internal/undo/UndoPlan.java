package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.undo.Schema.Switch;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides how the net effect of a replay is written, and what is switched off or dropped meanwhile,
 * or refuses it.
 *
 * <p>A foreign key that no order satisfies is dropped and added again, which validates its whole
 * table. Deferring it would not do: its cascades would still run, and could move a child to the
 * wrong parent. And an owner may not set session_replication_role.
 */
final class UndoPlan implements AutoCloseable {
  private final Replay replay;
  private final Schema schema;
  private final StepGroup.Store store;
  private final Map<TableName, List<ForeignKey>> keysByParent;
  private final List<Phase> phases = new ArrayList<>();
  private final Set<ForeignKey> dropped = new LinkedHashSet<>();
  private final Set<TableName> cascadedInto = new HashSet<>();
  private final Map<TableName, Set<Kind>> kinds =
      new TreeMap<>(Comparator.comparing(String::valueOf));

  /** Statements in their order, and the tables that are truncated next. Only a redo has several. */
  record Phase(List<StepGroup> groups, Set<Relation> truncated) {}

  UndoPlan(Replay replay, Schema schema) {
    this.replay = replay;
    this.schema = schema;
    this.store = new StepGroup.Store(replay.netSteps());
    this.keysByParent =
        schema.foreignKeys().stream().collect(Collectors.groupingBy(ForeignKey::parent));
    try {
      plan();
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  Replay replay() {
    return replay;
  }

  List<Phase> phases() {
    return phases;
  }

  /** Returns the tables that are written to, in one order for all, against deadlocks. */
  List<Relation> written() {
    return kinds.keySet().stream().map(this::relation).toList();
  }

  Relation relation(TableName table) {
    return Objects.requireNonNull(schema.tables().get(table));
  }

  boolean touchesMasked() {
    return schema.tables().values().stream()
        .anyMatch(
            table ->
                table.columns().stream()
                    .anyMatch(c -> replay.masked().test(table.name(), c.name())));
  }

  Set<ForeignKey> dropped() {
    return dropped;
  }

  List<ForeignKey> keysTo(Relation parent) {
    return keysByParent.getOrDefault(parent.name(), List.of());
  }

  /** Returns the keys that stay, and would cascade if a row still referred to one of a group. */
  List<ForeignKey> cascading(StepGroup group) {
    return keysTo(group.table()).stream()
        .filter(key -> group.kind() == Kind.DELETE ? key.actsOnDelete() : key.actsOnUpdate())
        .filter(key -> group.kind() != Kind.INSERT && group.writesAny(key.parentColumns()))
        .filter(key -> !dropped.contains(key))
        .toList();
  }

  /** Returns what must be switched off in a table. */
  List<Switch> switches(Relation table) {
    Set<Kind> used = kinds.getOrDefault(table.name(), Set.of());
    // A cascade runs its statement on the child even when no row there refers to the parent.
    Set<Kind> empty =
        cascadedInto.contains(table.name()) ? Set.of(Kind.UPDATE, Kind.DELETE) : Set.of();
    return table.switches().stream()
        .filter(
            each ->
                each.kinds().isEmpty()
                    || !Collections.disjoint(each.kinds(), used)
                    || (each.perStatement() && !Collections.disjoint(each.kinds(), empty)))
        .toList();
  }

  List<Switch> switches() {
    return schema.tables().values().stream()
        .sorted(Comparator.comparing(table -> table.name().toString()))
        .flatMap(table -> switches(table).stream())
        .toList();
  }

  @Override
  public void close() {
    store.close();
  }

  private void plan() {
    List<Step> steps = replay.netSteps();
    Set<Table> checked = Collections.newSetFromMap(new IdentityHashMap<>());
    WriteOrder order = new WriteOrder(schema, store);
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      if (step.kind() == Kind.UPDATE && Objects.equals(step.from(), step.to())) {
        continue;
      }
      if (checked.add(step.table()) || step.kind() == Kind.TRUNCATE) {
        checkShape(step);
      }
      if (step.kind() != Kind.TRUNCATE) {
        order.add(index, step);
        continue;
      }
      checked.remove(step.table());
      List<StepGroup> groups = order.sort(dropped);
      order = new WriteOrder(schema, store);
      if (phases.isEmpty() || !groups.isEmpty()) {
        phases.add(new Phase(groups, new LinkedHashSet<>()));
      }
      phases.get(phases.size() - 1).truncated.add(relation(step.table().name()));
      kindsOf(step.table().name()).add(Kind.TRUNCATE);
    }
    phases.add(new Phase(order.sort(dropped), Set.of()));
    dropped.forEach(UndoPlan::checkValidated);
    for (StepGroup group : phases.stream().flatMap(phase -> phase.groups.stream()).toList()) {
      checkUnknown(group);
      kindsOf(group.table().name()).add(group.kind());
      cascading(group).forEach(key -> cascadedInto.add(key.child()));
    }
  }

  private Set<Kind> kindsOf(TableName table) {
    return kinds.computeIfAbsent(table, name -> EnumSet.noneOf(Kind.class));
  }

  private void checkShape(Step step) {
    Relation now = schema.tables().get(step.table().name());
    if (now == null) {
      throw refusal(
          step,
          "the table has been dropped or renamed. Take the migration back first, or leave the table out");
    }
    if (now.columns().stream().anyMatch(column -> column.type().contains(Quote.BODY))) {
      throw refusal(
          step, "a type's name holds " + Quote.BODY + ", which would end the script's quotes");
    }
    List<String> had = step.table().columns().stream().map(c -> c.name() + " " + c.type()).toList();
    List<String> has = now.columns().stream().map(c -> c.name() + " " + c.baseType()).toList();
    if (step.kind() != Kind.TRUNCATE && !had.equals(has)) {
      throw refusal(
          step,
          "the table's shape has changed"
              + missing(had, has, "gone")
              + missing(has, had, "new")
              + ". Take the migration back first");
    }
  }

  private static String missing(List<String> columns, List<String> others, String word) {
    List<String> rest = columns.stream().filter(column -> !others.contains(column)).toList();
    return rest.isEmpty() ? "" : " (" + word + ": " + String.join(", ", rest) + ")";
  }

  /** A value may stay unknown unless it helps to find the row, or its parent or children. */
  private void checkUnknown(StepGroup group) {
    Relation table = group.table();
    for (int i = 0; i < table.columns().size(); i++) {
      Attribute column = table.columns().get(i);
      int position = i;
      if (group.mayBeUnknown(i)
          && (table.key().contains(column.name())
              || (!column.generated() && (table.key().isEmpty() || group.kind() != Kind.UPDATE))
              || schema.foreignKeys().stream().anyMatch(key -> key.uses(table, column)))) {
        Step culprit = group.find((index, step) -> step.canDoWithout(position));
        throw refusal(
            Objects.requireNonNull(culprit), "the value of " + column.name() + " is not known");
      }
    }
  }

  private static void checkValidated(ForeignKey key) {
    if (!key.validated()) {
      throw new UndoRefusedException(
          "The foreign key %s of %s is NOT VALID, so it cannot be checked afterwards. Validate it."
              .formatted(key.name(), key.holder()));
    }
  }

  private UndoRefusedException refusal(Step step, String reason) {
    return new UndoRefusedException(replay.describe(step) + ": " + reason + ".");
  }
}

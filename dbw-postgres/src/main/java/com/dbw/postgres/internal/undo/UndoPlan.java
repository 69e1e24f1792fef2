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
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Decides what must stand aside while the steps are made, or refuses them.
 *
 * <p>A foreign key stays unless the steps would break it on the way. Then it is dropped and added
 * again, which validates its whole table. Deferring it would not do: its cascades would still run,
 * and could move a child to the wrong parent. And an owner may not set session_replication_role.
 */
final class UndoPlan {
  private final Replay replay;
  private final Schema schema;
  private final Map<TableName, Set<Kind>> kinds =
      new TreeMap<>(Comparator.comparing(String::valueOf));
  private final Set<TableName> cascadedInto = new HashSet<>();
  private final List<KeyTrial> dropped = new ArrayList<>();
  private final Map<TableName, List<ForeignKey>> keptByParent = new HashMap<>();

  UndoPlan(Replay replay, Function<Collection<TableName>, Schema> schemas) {
    this.replay = replay;
    Map<Table, Step> shapes = new LinkedHashMap<>();
    Map<Form, Step> forms = new LinkedHashMap<>();
    Table last = null;
    for (Step step : replay.steps()) {
      if (!step.table().equals(last)) {
        last = step.table();
        shapes.putIfAbsent(last, step);
      }
      forms.putIfAbsent(Form.of(step), step);
    }
    forms
        .keySet()
        .forEach(
            form ->
                kinds
                    .computeIfAbsent(form.table(), t -> EnumSet.noneOf(Kind.class))
                    .add(form.kind()));
    this.schema = schemas.apply(kinds.keySet());
    shapes.values().forEach(this::checkShape);
    forms.forEach(this::checkIdentity);
    forms.forEach(this::checkUnseen);
    tryKeys(forms);
    forms.keySet().forEach(form -> cascading(form).forEach(key -> cascadedInto.add(key.child())));
  }

  Replay replay() {
    return replay;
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

  List<KeyTrial> dropped() {
    return dropped;
  }

  /** Returns the keys that stay, and would cascade if a row still referred to a step's row. */
  List<ForeignKey> cascading(Form form) {
    return keptByParent.getOrDefault(form.table(), List.of()).stream()
        .filter(key -> acts(key, form, Kind.DELETE))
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

  private void checkIdentity(Form form, Step step) {
    for (Attribute column : relation(form.table()).columns()) {
      if (column.alwaysIdentity() && form.changed().contains(column.name())) {
        throw refusal(step, column.name() + " is an always-generated identity, and was changed");
      }
    }
  }

  /** A value may stay unknown unless it helps to find the row, or its parent or children. */
  private void checkUnseen(Form form, Step step) {
    Relation table = relation(form.table());
    for (Attribute column : table.columns()) {
      String name = column.name();
      if (form.unseen().contains(name)
          && (table.key().contains(name)
              || (!column.generated() && (table.key().isEmpty() || form.kind() != Kind.UPDATE))
              || schema.foreignKeys().stream()
                  .anyMatch(
                      key ->
                          (key.child().equals(form.table()) && key.childColumns().contains(name))
                              || (key.parent().equals(form.table())
                                  && key.parentColumns().contains(name))))) {
        throw refusal(step, "the value of " + name + " is not known");
      }
    }
  }

  private void tryKeys(Map<Form, Step> forms) {
    Map<TableName, List<Form>> formsByTable = new HashMap<>();
    forms.keySet().forEach(form -> add(formsByTable, form.table(), form));
    List<KeyTrial> trials = new ArrayList<>();
    Map<TableName, List<KeyTrial>> trialsByTable = new HashMap<>();
    for (ForeignKey key : schema.foreignKeys()) {
      boolean parentsMove = false;
      for (Form form : formsByTable.getOrDefault(key.parent(), List.of())) {
        parentsMove |= form.kind() != Kind.UPDATE || form.changesAny(key.parentColumns());
      }
      if (parentsMove) {
        KeyTrial trial = new KeyTrial(key, rowsMove(key.parent()));
        trials.add(trial);
        add(trialsByTable, key.parent(), trial);
        if (!key.child().equals(key.parent())) {
          add(trialsByTable, key.child(), trial);
        }
      }
    }
    for (Step step : trials.isEmpty() ? List.<Step>of() : replay.steps()) {
      trialsByTable.getOrDefault(step.table().name(), List.of()).forEach(trial -> trial.play(step));
    }
    trials.forEach(this::decide);
  }

  /** An update that moves a row to another partition is logged as a delete and an insert. */
  private boolean rowsMove(TableName table) {
    return relation(table).partitioned()
        && kinds.getOrDefault(table, Set.of()).containsAll(Set.of(Kind.DELETE, Kind.INSERT));
  }

  private void decide(KeyTrial trial) {
    ForeignKey key = trial.key();
    if (!trial.isBroken()) {
      add(keptByParent, key.parent(), key);
    } else if (key.validated()) {
      dropped.add(trial);
    } else {
      throw new UndoRefusedException(
          "The foreign key %s of %s is NOT VALID, so it cannot be checked afterwards. Validate it."
              .formatted(key.name(), key.holder()));
    }
  }

  /**
   * Tells whether a key has an action for a form, given the kind of step that stands for a delete.
   */
  private static boolean acts(ForeignKey key, Form form, Kind deleting) {
    return (form.kind() == deleting && key.actsOnDelete())
        || (key.actsOnUpdate() && form.changesAny(key.parentColumns()));
  }

  private static <T> void add(Map<TableName, List<T>> lists, TableName table, T item) {
    lists.computeIfAbsent(table, name -> new ArrayList<>()).add(item);
  }

  private UndoRefusedException refusal(Step step, String reason) {
    return new UndoRefusedException(replay.describe(step) + ": " + reason + ".");
  }
}

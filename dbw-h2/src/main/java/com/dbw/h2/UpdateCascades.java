package com.dbw.h2;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.portable.ForeignKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Leaves to H2 the steps that ON UPDATE CASCADE makes. If a key went from 1 to 2, its children
 * cannot go back to 1 before their parent, and when the parent does, H2 takes them along. Their own
 * steps thus become checks that they have arrived.
 */
final class UpdateCascades {
  private final List<Step> steps = new ArrayList<>();
  private final Map<Step, List<Effect>> effects = new HashMap<>();
  private final Set<Step> allEffects = new HashSet<>();
  private final Map<Step, Step> byCheck = new HashMap<>();

  private record KeyChange(ForeignKey key, List<Value> from, List<Value> to) {}

  private record Effect(ForeignKey key, Step step) {}

  /** Holds all the steps in memory, which only a replay that {@link #changes} a key has to. */
  UpdateCascades(Iterable<Step> all, List<ForeignKey> keys, boolean isUndo) {
    all.forEach(steps::add);
    List<Step> causeFirst = new ArrayList<>(steps);
    if (isUndo) {
      Collections.reverse(causeFirst);
    }
    Map<KeyChange, Step> causes = new HashMap<>();
    for (Step step : causeFirst) {
      for (ForeignKey key : keys) {
        if (step.kind() == Kind.UPDATE && key.child().equals(step.table().name())) {
          Step cause = causes.get(change(step, key, key.childColumns()));
          if (cause != null && allEffects.add(step)) {
            effects.computeIfAbsent(cause, first -> new ArrayList<>()).add(new Effect(key, step));
          }
        }
      }
      keys.stream()
          .filter(key -> changes(step, key))
          .forEach(key -> causes.put(change(step, key, key.parentColumns()), step));
    }
  }

  /** Tells whether a step changes the columns that a key refers to. */
  static boolean changes(Step step, ForeignKey key) {
    return key.parent().equals(step.table().name())
        && key.parentColumns().stream().map(step.table()::indexOf).anyMatch(step::changes);
  }

  private static KeyChange change(Step step, ForeignKey key, List<String> columns) {
    return new KeyChange(
        key,
        values(Objects.requireNonNull(step.from()), columns),
        values(Objects.requireNonNull(step.to()), columns));
  }

  static List<Value> values(Row row, List<String> columns) {
    return columns.stream().map(column -> row.get(row.table().indexOf(column))).toList();
  }

  /** Returns the steps that H2 does not make itself. */
  List<Step> causes() {
    return steps.stream().filter(step -> !allEffects.contains(step)).toList();
  }

  /** Passes on a check for each step that H2 has made along with one. */
  void passChecks(Step cause, Consumer<Step> next) {
    for (Effect effect : effects.getOrDefault(cause, List.of())) {
      Step check =
          new Step(effect.step.no(), effect.step.table(), effect.step.to(), effect.step.to());
      byCheck.put(check, effect.step);
      next.accept(check);
      passChecks(effect.step, next);
    }
  }

  /** Returns the step that a check stands for, or else the step itself. */
  Step original(Step step) {
    return byCheck.getOrDefault(step, step);
  }

  /** Returns how many rows a step is to take along by a key. */
  long children(Step cause, ForeignKey key) {
    return effects.getOrDefault(cause, List.of()).stream().filter(e -> e.key.equals(key)).count();
  }
}

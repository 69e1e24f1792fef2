package com.dbw.internal.undo;

import com.dbw.Column;
import com.dbw.Event;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.internal.mask.Aliases;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import com.dbw.spi.Replay.Cascade;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the cascades whose causes a selection has, and whose effects it may lack: it leaves them
 * out, or they were not captured.
 */
public final class CascadeCheck {
  private final ReplayBuffer recording;
  private final AuditLog log;
  private final Aliases aliases;
  private final Coverage coverage;
  private @Nullable Range range;
  private @Nullable Set<TableName> partlyLeftOut;

  public CascadeCheck(ReplayBuffer recording, AuditLog log, Aliases aliases, Coverage coverage) {
    this.recording = recording;
    this.log = log;
    this.aliases = aliases;
    this.coverage = coverage;
  }

  /** Tells whether a cascade is among them. */
  public boolean include(Cascade cascade) {
    boolean watched = coverage.covers(cascade.child(), recording.earliest(), recording.latest());
    if (watched && !partlyLeftOut().contains(cascade.child())) {
      return false;
    }
    Trail trail = new Trail(cascade);
    long recorded = reread(trail::follow, trail::endTransaction);
    return trail.broken || (!watched && recorded < recording.size());
  }

  /** Returns every name of the tables with an unrecorded update or delete beside a recorded one. */
  private Set<TableName> partlyLeftOut() {
    if (partlyLeftOut == null) {
      Set<Table> tables = new HashSet<>();
      Set<Table> inTransaction = new HashSet<>();
      boolean[] selected = {false};
      if (range().last() - range().first() + 1 != recording.size()) {
        reread(
            operation -> {
              if (recording.has(operation.no())) {
                selected[0] = true;
              } else if (operation.before() != null) {
                inTransaction.add(operation.table());
              }
            },
            () -> {
              tables.addAll(selected[0] ? inTransaction : Set.of());
              inTransaction.clear();
              selected[0] = false;
            });
      }
      partlyLeftOut =
          tables.stream()
              .flatMap(table -> aliases.namesOf(table).stream())
              .collect(Collectors.toSet());
    }
    return partlyLeftOut;
  }

  /** Reads the recorded transactions whole, and returns how many recorded operations it met. */
  private long reread(Consumer<Operation> each, Runnable endTransaction) {
    Range whole = range();
    String transaction = "";
    long recorded = 0;
    for (long next = whole.first(); next <= whole.last(); ) {
      Page page = log.read(new Range(next, whole.last()), false);
      for (Event event : page.events()) {
        if (event instanceof Operation operation) {
          if (!transaction.equals(operation.transaction().id())) {
            endTransaction.run();
            transaction = operation.transaction().id();
          }
          each.accept(operation);
          recorded += recording.has(operation.no()) ? 1 : 0;
        }
      }
      next = page.covers().last() + 1;
    }
    endTransaction.run();
    return recorded;
  }

  /** Follows one foreign key through the transactions, since a cascade stays inside its own. */
  private final class Trail {
    private final Cascade cascade;
    private final Set<List<String>> lostKeys = new HashSet<>();

    /** The keys that were lost while the child may have had no triggers. */
    private final Set<List<String>> inDoubt = new HashSet<>();

    private boolean childLeftOut;
    private boolean broken;

    Trail(Cascade cascade) {
      this.cascade = cascade;
    }

    void follow(Operation operation) {
      if (operation.before() == null) {
        return;
      }
      Table table = operation.table();
      if (recording.has(operation.no())) {
        if (table.name().equals(cascade.parent())) {
          noteCause(operation);
        } else if (table.name().equals(cascade.child()) && !inDoubt.isEmpty() && isTraceable()) {
          // A cascade is one statement, so one of its rows shows that all were seen.
          inDoubt.remove(lostKey(operation, cascade.childKey()));
        }
      } else if (aliases.namesOf(table).contains(cascade.child())) {
        childLeftOut = true;
        // With a column renamed since, there is no telling which rows referred to which.
        broken |=
            !lostKeys.isEmpty()
                && (!table.columnNames().containsAll(cascade.childKey())
                    || lostKeys.contains(lostKey(operation, cascade.childKey())));
      }
    }

    private void noteCause(Operation operation) {
      List<String> key = lostKey(operation, cascade.parentKey());
      if (key != null) {
        lostKeys.add(key);
        boolean ownTriggers = cascade.child().equals(cascade.parent()) && isTraceable();
        if (!ownTriggers
            && !coverage.covers(cascade.child(), operation.at(), operation.transaction().at())) {
          inDoubt.add(key);
        }
      }
    }

    private boolean isTraceable() {
      return !cascade.childKey().isEmpty() && !cascade.childIsSplit();
    }

    void endTransaction() {
      // A dialect that tells no keys may also log a cascade before its cause.
      boolean anyOrder = cascade.childKey().isEmpty();
      broken |= !inDoubt.isEmpty() || (anyOrder && childLeftOut && !lostKeys.isEmpty());
      lostKeys.clear();
      inDoubt.clear();
      childLeftOut = false;
    }
  }

  /** Returns the values that a row had in some columns, if it no longer has them. */
  private static @Nullable List<String> lostKey(Operation operation, List<String> columns) {
    Row before = operation.before();
    boolean lost =
        operation.after() == null
            || columns.isEmpty()
            || columns.stream().anyMatch(operation.changed()::contains);
    if (before == null || !lost) {
      return null;
    }
    List<String> key = new ArrayList<>();
    for (String name : columns) {
      int position = operation.table().indexOf(name);
      if (position >= 0) {
        key.add(comparable(operation.table().columns().get(position), before.get(position)));
      }
    }
    return key;
  }

  /** Equal keys may differ as text: in case, padding or scale. */
  private static String comparable(Column column, Value value) {
    String text = value.toString().strip().toLowerCase(Locale.ROOT);
    return column.kind() == Column.Kind.NUMBER && text.contains(".")
        ? text.replaceFirst("\\.?0*$", "")
        : text;
  }

  private Range range() {
    if (range == null) {
      long first = Objects.requireNonNull(recording.first()).no();
      long last = Objects.requireNonNull(recording.last()).no();
      range =
          new Range(
              Math.min(first, log.transactionOf(first).map(Range::first).orElse(first)),
              log.transactionOf(last).map(Range::last).orElse(last));
    }
    return range;
  }
}

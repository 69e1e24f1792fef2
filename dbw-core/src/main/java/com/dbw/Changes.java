package com.dbw;

import com.dbw.config.TableList;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.session.TransientWatch;
import com.dbw.internal.text.Names;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.ReplayBuffer;
import java.sql.Connection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Captured operations, in the order of the database's history. Immutable and thread-safe. The
 * methods that narrow it return changes that {@link Watcher#undo} takes too.
 */
public final class Changes {
  private final Origin origin;

  /** Whole and unmasked, for undo. */
  private final List<Operation> captured;

  private final Predicate<Table> scope;
  private final boolean namesWriter;
  private final boolean folded;
  private final List<Operation> operations;

  private record Origin(
      TransientWatch watch, List<TableName> tables, List<Notice> notices, long lastCommitted) {}

  private Changes(
      Origin origin,
      List<Operation> captured,
      Predicate<Table> scope,
      boolean namesWriter,
      boolean folded) {
    this.origin = origin;
    this.captured = captured;
    this.scope = scope;
    this.namesWriter = namesWriter;
    this.folded = folded;
    EventFilter lens = new EventFilter(origin.watch.database().view(), table -> true);
    this.operations =
        (folded ? fold(captured) : captured)
            .stream().map(lens::apply).filter(Objects::nonNull).toList();
  }

  static Changes of(
      TransientWatch watch,
      List<TableName> tables,
      List<Operation> captured,
      List<Notice> notices,
      long lastCommitted) {
    Origin origin = new Origin(watch, tables, List.copyOf(notices), lastCommitted);
    return new Changes(origin, List.copyOf(captured), watch.database()::covers, false, false);
  }

  /** Returns the operations. */
  public List<Operation> operations() {
    return operations;
  }

  /** Tells whether there are no operations. */
  public boolean isEmpty() {
    return operations.isEmpty();
  }

  /**
   * Tells whether undo has anything to take back. It may though there are no operations, since
   * {@link Watcher.Builder#ignore} and {@link #net} only hide them.
   */
  public boolean needsUndo() {
    return !captured.isEmpty();
  }

  /**
   * Returns what dbw could not see meanwhile. With a {@link Notice.Kind#GAP} among them, operations
   * may be missing, and undo refuses.
   */
  public List<Notice> notices() {
    return origin.notices;
  }

  /** Returns the counts per table and kind. */
  public Summary summary() {
    Summary summary = new Summary();
    operations.forEach(summary::add);
    return summary;
  }

  /** Returns the operations of each table, the tables in order of their first change. */
  public Map<TableName, List<Operation>> byTable() {
    return Collections.unmodifiableMap(
        operations.stream()
            .collect(
                Collectors.groupingBy(
                    operation -> operation.table().name(),
                    LinkedHashMap::new,
                    Collectors.toUnmodifiableList())));
  }

  /**
   * Narrows to tables: names, qualified names or globs. A leading {@code ~} excludes.
   *
   * @throws UsageException if a name or glob matches no watched table, so that a typo cannot pass
   *     for a table without changes; or if a name could mean tables of several schemas
   */
  public Changes table(String... names) {
    Set<TableName> known = new LinkedHashSet<>(origin.tables);
    captured.forEach(operation -> known.add(operation.table().watchedName()));
    TableList list = TableList.of(List.of(names), "Among the watched tables");
    for (TableList.Entry entry : list.entries()) {
      if (known.stream().noneMatch(entry.matcher(known, null))) {
        throw new UsageException(
            "No watched table matches '%s'.%s"
                .formatted(
                    entry.text(),
                    Names.suggestion(entry.text(), known.stream().map(TableName::name).toList())));
      }
    }
    list.check(known, null);
    for (TableList.Entry entry : list.named()) {
      List<TableName> meant =
          known.stream()
              .filter(entry.matcher(known, null))
              .sorted(Comparator.comparing(TableName::toString))
              .toList();
      if (meant.size() > 1) {
        throw new UsageException(
            "'%1$s' could be any of %2$s. Add the schema, or write '*.%1$s' for all."
                .formatted(entry.text(), Words.abridged(meant)));
      }
    }
    Predicate<TableName> named = list.matcher(known, null);
    Predicate<Table> test = table -> named.test(table.watchedName());
    return narrowed(operation -> test.test(operation.table()), scope.and(test), namesWriter);
  }

  /** Narrows to the transactions that carry a tag. */
  public Changes byTag(String tag) {
    return byWriter(transaction -> tag.equals(transaction.tag()));
  }

  /** Narrows to what a database user did. */
  public Changes byUser(String user) {
    return byWriter(transaction -> user.equals(transaction.user()));
  }

  /** Narrows to what connections with an application name did. */
  public Changes byApp(String app) {
    return byWriter(transaction -> app.equals(transaction.app()));
  }

  /**
   * Narrows to what one connection did. It must be open, and not go through a transaction pooler.
   */
  public Changes by(Connection connection) {
    return bySession(origin.watch.sessionOf(connection));
  }

  /** Narrows to a {@link Watcher#sessionOf session}, whose connection may be closed by now. */
  public Changes bySession(String session) {
    return byWriter(transaction -> session.equals(transaction.session()));
  }

  /** Says that everyone's changes are meant, so that undo takes them back whoever made them. */
  public Changes byAnyone() {
    return byWriter(transaction -> true);
  }

  /**
   * Folds each row's operations into one, from its first state to its last. A row that ends as it
   * began is left out. Narrowing applies to the operations before they are folded.
   */
  public Changes net() {
    return new Changes(origin, captured, scope, namesWriter, true);
  }

  /** Returns the {@link #summary}. */
  @Override
  public String toString() {
    return summary().toString();
  }

  Predicate<Table> tablesInScope() {
    return scope;
  }

  void recordFor(TransientWatch watch, ReplayBuffer recording) {
    watch.requireOpen();
    if (!watch.isSameDatabase(origin.watch)) {
      throw new UndoRefusedException("These changes were captured in another database.");
    }
    if (captured.stream().anyMatch(operation -> operation.no() > origin.lastCommitted)) {
      throw new UndoRefusedException(
          "Some changes were not committed. Roll their transaction back.");
    }
    origin.notices.forEach(recording::notice);
    captured.forEach(recording::operation);
    if (!namesWriter) {
      recording.requireOneWriterHere(
          watch.database().log(),
          "Say whose with byUser, byApp, byTag, by(connection) or byAnyone.");
    }
  }

  private Changes byWriter(Predicate<Transaction> test) {
    return narrowed(operation -> test.test(operation.transaction()), scope, true);
  }

  private Changes narrowed(Predicate<Operation> test, Predicate<Table> tables, boolean named) {
    return new Changes(origin, captured.stream().filter(test).toList(), tables, named, folded);
  }

  private static List<Operation> fold(List<Operation> operations) {
    NetEffect effect = new NetEffect();
    operations.forEach(effect::add);
    return effect.operations();
  }
}

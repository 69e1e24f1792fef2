package com.dbw;

import com.dbw.config.TableList;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.source.ChangeCollector;
import com.dbw.internal.source.ChangeCollector.Collected;
import com.dbw.internal.text.Names;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog.OpenWrite;
import java.sql.Connection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Captured operations, in the order of the database's history. Immutable and thread-safe. The
 * methods that narrow it return changes that {@link Watcher#undo} takes too.
 */
public final class Changes {
  private final Origin origin;

  /** Whole and unmasked, for undo. */
  private final List<Operation> captured;

  private final Predicate<Table> scope;
  private final @Nullable Predicate<Transaction> writers;
  private final boolean folded;
  private final List<Operation> operations;

  /** All that was read, before any narrowing. */
  private record Origin(ChangeCollector collector, Collected reading) {}

  private Changes(
      Origin origin,
      Predicate<Table> scope,
      @Nullable Predicate<Transaction> writers,
      boolean folded) {
    this.origin = origin;
    this.scope = scope;
    this.writers = writers;
    this.folded = folded;
    this.captured =
        origin.reading.operations().stream()
            .filter(each -> scope.test(each.table()) && isMeant(each.transaction()))
            .toList();
    EventFilter filter = origin.collector.columnFilter();
    this.operations =
        (folded ? fold(captured) : captured)
            .stream().map(filter::apply).filter(Objects::nonNull).toList();
  }

  static Changes of(ChangeCollector collector, Collected reading) {
    return new Changes(new Origin(collector, reading), table -> true, null, false);
  }

  /** Returns the operations. */
  public List<Operation> operations() {
    return operations;
  }

  /** Tells whether there are no operations. There may still be {@link #schemaChanges}. */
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
   * Returns the schema changes of all tables, and what dbw could not see meanwhile. With a {@link
   * Notice.Kind#GAP} among them, operations may be missing, and undo refuses.
   */
  public List<Notice> notices() {
    return List.copyOf(origin.reading.notices());
  }

  /**
   * Returns the schema changes of these tables, in order. Each has a message such as {@code
   * public.orders: added column vip boolean, default false}, and the definitions in {@link
   * Notice#change}. Their writer is not known, so the {@code by…} methods keep them all.
   */
  public List<Notice> schemaChanges() {
    return notices().stream()
        .filter(notice -> notice.kind() == Notice.Kind.SCHEMA)
        .filter(
            notice -> notice.change() == null || notice.change().tables().stream().anyMatch(scope))
        .toList();
  }

  /** Returns the transactions of the operations, and of those that are only hidden. */
  public List<Transaction> transactions() {
    return captured.stream().map(Operation::transaction).distinct().toList();
  }

  /**
   * Returns the transactions that had written to these tables and were still open, so that their
   * changes are not among the operations. Their tags are not known, and {@link #byTag} keeps them
   * all. Empty if the dialect cannot tell.
   */
  public List<Transaction> openTransactions() {
    return origin.reading.unread().stream()
        .filter(write -> origin.reading.tables().contains(write.table()))
        .filter(write -> EventFilter.passes(write.table(), scope))
        .map(OpenWrite::transaction)
        .filter(this::isMeant)
        .distinct()
        .toList();
  }

  /** Asks the database for a table's keys, as they are now. The watcher must be open. */
  public TableKeys keys(TableName table) {
    return origin.collector.keys(table);
  }

  /** Returns the counts per table and kind, and that of the schema changes. */
  public Summary summary() {
    Summary summary = new Summary();
    operations.forEach(summary::add);
    schemaChanges().forEach(summary::add);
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
   * Narrows to tables: names, qualified names or globs. A leading {@code ~} excludes. A name also
   * covers the tables that inherit from that table.
   *
   * @throws UsageException if a name or glob matches no watched table that is still included, so
   *     that a typo cannot pass for a table without changes; or if a name could mean tables of
   *     several schemas
   */
  public Changes table(String... names) {
    Set<TableName> known = new LinkedHashSet<>(origin.reading.tables());
    origin.reading.operations().forEach(operation -> known.add(operation.table().watchedName()));
    // A table with a schema change may be gone, or not be watched yet.
    notices().stream()
        .map(Notice::change)
        .filter(Objects::nonNull)
        .forEach(change -> change.tables().forEach(table -> known.add(table.watchedName())));
    TableList list = TableList.of(List.of(names), "Among the watched tables");
    for (TableList.Entry entry : list.entries()) {
      if (known.stream().noneMatch(entry.matcher(known, null))) {
        throw new UsageException(
            "No watched table matches '%s'.%s"
                .formatted(
                    entry.text(),
                    Names.suggestion(entry.text(), known.stream().map(TableName::name).toList())));
      } else if (!entry.excludes()
          && known.stream()
              .filter(entry.matcher(known, null))
              .noneMatch(name -> EventFilter.passes(name, scope))) {
        throw new UsageException(
            "These changes were narrowed to other tables than '%s'.".formatted(entry.text()));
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
    Predicate<TableName> named = origin.collector.inheritance().matcher(list, known, null);
    return new Changes(
        origin, scope.and(table -> named.test(table.watchedName())), writers, folded);
  }

  /** Narrows to the transactions that carry a tag. */
  public Changes byTag(String tag) {
    List<Transaction> open = origin.reading.unread().stream().map(OpenWrite::transaction).toList();
    return byWriter(transaction -> tag.equals(transaction.tag()) || open.contains(transaction));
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
    return bySession(origin.collector.sessionOf(connection));
  }

  /** Narrows to a {@link Watcher#sessionOf session}, whose connection may be closed by now. */
  public Changes bySession(String session) {
    return byWriter(transaction -> session.equals(transaction.session()));
  }

  /** Says that everyone's changes are meant, so that undo takes them back whoever made them. */
  public Changes byAnyone() {
    return byWriter(transaction -> true);
  }

  /** Returns the test for whose changes are meant. Empty if no {@code by…} call has said so. */
  public Optional<Predicate<Transaction>> writers() {
    return Optional.ofNullable(writers);
  }

  /** Says with any test whose changes are meant, in place of earlier {@code by…} calls. */
  public Changes withWriters(Predicate<Transaction> test) {
    return new Changes(origin, scope, test, folded);
  }

  /**
   * Folds each row's operations into one, from its first state to its last. A row that ends as it
   * began is left out. Narrowing applies to the operations before they are folded.
   */
  public Changes net() {
    return new Changes(origin, scope, writers, true);
  }

  /** Returns the {@link #summary}. */
  @Override
  public String toString() {
    return summary().toString();
  }

  Undo undoThrough(ChangeCollector collector) {
    if (!collector.address().equals(origin.collector.address())) {
      throw new UndoRefusedException("These changes were captured in another database.");
    }
    if (captured.stream().anyMatch(operation -> operation.no() > origin.reading.lastCommitted())) {
      throw new UndoRefusedException(
          "Some changes were not committed. Roll their transaction back.");
    }
    return collector.undo(
        Stream.<Event>concat(notices().stream(), captured.stream()).toList(), scope);
  }

  /**
   * Refuses unless the application made all the changes, or a {@code by…} call says whose are
   * meant.
   *
   * @param application without one, any lone writer counts as the application
   */
  void requireWrittenBy(Supplier<Optional<Writer>> application) {
    if (writers != null || captured.isEmpty()) {
      return;
    }
    List<Writer> all = transactions().stream().map(Writer::of).distinct().toList();
    Writer own = application.get().orElse(all.get(0));
    List<Writer> others =
        all.stream()
            .filter(each -> !each.equals(own) && !each.equals(own.withApp(Writer.DBW)))
            .toList();
    if (!others.isEmpty()) {
      throw new UndoRefusedException(
          ("Another writer than this watcher's (%s) made changes: %s. Say whose are meant with"
                  + " byUser, byApp, byTag, by(connection) or byAnyone.")
              .formatted(
                  own, others.stream().map(Writer::toString).collect(Collectors.joining("; "))));
    }
  }

  private boolean isMeant(Transaction transaction) {
    return writers == null || writers.test(transaction);
  }

  private Changes byWriter(Predicate<Transaction> test) {
    return withWriters(writers == null ? test : writers.and(test));
  }

  private static List<Operation> fold(List<Operation> operations) {
    try (NetEffect effect = new NetEffect()) {
      operations.forEach(effect::add);
      return StreamSupport.stream(effect.spliterator(), false).toList();
    }
  }
}

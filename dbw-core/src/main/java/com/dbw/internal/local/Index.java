package com.dbw.internal.local;

import com.dbw.Database;
import com.dbw.SchemaChange;
import com.dbw.TableDefinition;
import com.dbw.TableDefinition.ColumnDefinition;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.AuditLog.StoredChange;
import com.dbw.spi.HistoryTransfer.TableVersion;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a local history has, apart from the rows. Runs and blocks are oldest first.
 *
 * @param last the last number given
 * @param tables as they were when the last run was saved
 */
record Index(long last, List<Run> runs, List<Block> blocks, List<TableVersion> tables) {
  static final Index EMPTY = new Index(0, List.of(), List.of(), List.of());

  Range stored() {
    return new Range(blocks.isEmpty() ? last + 1 : blocks.get(0).numbers().first(), last);
  }

  /** Returns the last run, if it is of this installation. */
  Optional<Run> runOf(String installation) {
    return runs.stream()
        .skip(Math.max(0, runs.size() - 1))
        .filter(run -> run.installation().equals(installation))
        .findFirst();
  }

  Stream<StoredChange> changes() {
    return runs.stream()
        .flatMap(
            run -> Stream.concat(run.changesBefore().stream(), run.contents().changes().stream()));
  }

  /** Returns the masks of the runs that have some of these operations. */
  List<String> masksOf(Range numbers) {
    List<String> masks = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      long end = i + 1 < runs.size() ? runs.get(i + 1).after() : last;
      if (numbers.overlaps(new Range(runs.get(i).after() + 1, end))) {
        masks.addAll(runs.get(i).contents().masks());
      }
    }
    return masks;
  }

  long lastSchemaChange() {
    return changes().mapToLong(StoredChange::id).max().orElse(0);
  }

  /**
   * Adds a run that has nothing yet, with the schema changes since the last.
   *
   * @param base the installation's own number before its first operation
   * @param present the tables as they are now
   * @param now by the database's clock
   */
  Index withRun(
      String installation, long base, List<TableVersion> present, Database database, Instant now) {
    long after = last == 0 ? base : last;
    List<StoredChange> changes =
        runs.isEmpty() ? List.of() : changesTo(present, after, database, now);
    List<Run> all = new ArrayList<>(runs);
    all.add(new Run(installation, Instant.now(), after, after - base, changes, Run.Contents.NONE));
    return new Index(after, all, blocks, present);
  }

  /** Leaves out what the last run has saved, for a reader who has it from the database. */
  Index withLastRunEmpty() {
    Run run = runs.get(runs.size() - 1);
    List<Run> all = new ArrayList<>(runs);
    all.set(all.size() - 1, run.with(Run.Contents.NONE));
    List<Block> earlier =
        blocks.stream().filter(block -> block.numbers().last() <= run.after()).toList();
    return new Index(run.after(), all, earlier, tables);
  }

  Index withBlocks(List<Block> other) {
    return new Index(last, runs, other, tables);
  }

  /**
   * Leaves out the runs from before a time, and the blocks up to the last one that is gone.
   * Segments are deleted by their age and size alone, without a word to the index.
   */
  Index surviving(Instant oldest, Set<String> segments) {
    List<Run> young = runs.stream().dropWhile(run -> run.savedAt().isBefore(oldest)).toList();
    if (young.isEmpty()) {
      return EMPTY;
    }
    List<Block> kept =
        blocks.stream()
            .dropWhile(
                block ->
                    block.numbers().last() <= young.get(0).after()
                        || !segments.contains(block.segment()))
            .toList();
    return new Index(last, young, kept, tables);
  }

  private List<StoredChange> changesTo(
      List<TableVersion> present, long after, Database database, Instant at) {
    Map<String, TableVersion> before = byId(tables);
    Map<String, TableVersion> now = byId(present);
    List<StoredChange> changes = new ArrayList<>();
    long id = lastSchemaChange() + 1;
    for (SchemaChange pair : SchemaChange.between(definitions(tables), definitions(present))) {
      TableVersion old = before.get(pair.latest().id());
      TableVersion current = now.get(pair.latest().id());
      Set<String> converted = old == null || current == null ? Set.of() : converted(old, current);
      new SchemaChange(pair.before(), pair.after(), converted)
          .notice(database, at)
          .ifPresent(
              notice ->
                  changes.add(new StoredChange(id, after, new Range(after + 1, after), notice)));
    }
    return changes;
  }

  /**
   * A TRUNCATE and a new default look the same as {@code ALTER COLUMN … TYPE … USING}. A missed
   * conversion would let an undo put a wrong value back, so both count as one.
   */
  private static Set<String> converted(TableVersion before, TableVersion now) {
    List<ColumnDefinition> columns = now.definition().columns();
    if (columns == null || !Collections.disjoint(before.files(), now.files())) {
      return Set.of();
    }
    return columns.stream()
        .filter(
            column -> {
              String old = before.columnVersions().get(column.id());
              return old != null && !old.equals(now.columnVersions().get(column.id()));
            })
        .map(ColumnDefinition::name)
        .collect(Collectors.toSet());
  }

  private static List<TableDefinition> definitions(List<TableVersion> tables) {
    return tables.stream().map(TableVersion::definition).toList();
  }

  private static Map<String, TableVersion> byId(List<TableVersion> tables) {
    Map<String, TableVersion> byId = new HashMap<>();
    tables.forEach(table -> byId.put(table.definition().id(), table));
    return byId;
  }
}

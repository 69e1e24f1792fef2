package com.dbw.internal.source.trigger;

import com.dbw.Baseline;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Undo;
import com.dbw.UsageException;
import com.dbw.Writer;
import com.dbw.config.TableList;
import com.dbw.internal.history.Position;
import com.dbw.internal.pipeline.NetEffect;
import com.dbw.internal.pipeline.TransactionDelimiter;
import com.dbw.internal.provision.TriggerRemoval;
import com.dbw.internal.text.Names;
import com.dbw.internal.undo.RemainingOperations;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Sequences;
import com.dbw.spi.Sequences.Definition;
import com.dbw.spi.UndoLog;
import com.dbw.spi.UndoLog.SequenceValue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A baseline as a position in the history, with the values of the sequences. Stored, it is a mark.
 */
final class HistoryBaseline implements Baseline {
  private final HistoryCollector collector;
  private final TriggerSource source;
  private final AuditLog log;
  private final Watch watch;
  private final Position start;
  private final Map<Definition, SequenceValue> sequences;

  private HistoryBaseline(
      HistoryCollector collector,
      Watch watch,
      Position start,
      Map<Definition, SequenceValue> sequences) {
    this.collector = collector;
    this.source = collector.history().reader();
    this.log = collector.history().log();
    this.watch = watch;
    this.start = start;
    this.sequences = sequences;
  }

  static Baseline at(Position start, HistoryCollector collector) {
    return new HistoryBaseline(collector, ownWatch(collector), start, presentValues(collector));
  }

  static List<Baseline> abandoned(HistoryCollector collector) {
    Map<String, Mark> marks = collector.history().log().marks();
    if (marks.isEmpty()) {
      return List.of();
    }
    String who = ownWatch(collector).who();
    return collector
        .history()
        .reader()
        .capture()
        .installation()
        .snapshot()
        .watches()
        .keySet()
        .stream()
        .filter(watch -> TriggerRemoval.isAbandoned(watch, who) && marks.containsKey(markOf(watch)))
        .map(watch -> fromMark(collector, watch, Objects.requireNonNull(marks.get(markOf(watch)))))
        .sorted(Comparator.comparing(Baseline::at).reversed())
        .toList();
  }

  /** Tells whether a watch has a stored baseline, and so needs the history after its death. */
  static boolean isStored(Watch watch, TriggerSource source) {
    return source.capture().log().marks().containsKey(markOf(watch));
  }

  private static String markOf(Watch watch) {
    return "baseline " + watch.id();
  }

  private static Baseline fromMark(HistoryCollector collector, Watch watch, Mark mark) {
    AuditLog log = collector.history().log();
    Extent extent = log.advance();
    Set<String> earlierGaps =
        log.gaps().stream()
            .filter(gap -> gap.notice().at().isBefore(mark.at()))
            .map(Gap::id)
            .collect(Collectors.toSet());
    Map<TableName, SequenceValue> marked = new HashMap<>();
    for (UndoLog.Sequence each :
        log.undoLog().map(undoLog -> undoLog.sequences(markOf(watch))).orElse(List.of())) {
      if (each.marked() != null) {
        marked.put(each.name(), each.marked());
      }
    }
    Map<Definition, SequenceValue> sequences = new HashMap<>();
    for (Definition each : collector.catalog().sequences()) {
      sequences.computeIfAbsent(each, any -> marked.get(each.name()));
    }
    // A mark has no id of a schema change, so all are read, and sorted out by their time.
    Position start = new Position(extent.lineage(), mark.no(), mark.at(), earlierGaps, 0);
    return new HistoryBaseline(collector, watch, start, sequences);
  }

  private static Watch ownWatch(HistoryCollector collector) {
    return collector.history().reader().provisioner().spec().watch();
  }

  private static Map<Definition, SequenceValue> presentValues(HistoryCollector collector) {
    List<Definition> definitions = collector.catalog().sequences();
    Map<Definition, SequenceValue> values = new LinkedHashMap<>();
    if (!definitions.isEmpty()) {
      List<SequenceValue> read =
          collector.history().log().sequences().orElseThrow().values(definitions);
      for (int i = 0; i < definitions.size(); i++) {
        values.put(definitions.get(i), read.get(i));
      }
    }
    return values;
  }

  @Override
  public Instant at() {
    return start.at();
  }

  @Override
  public Leftovers leftovers(Predicate<Transaction> transactions) {
    return collector.call(connection -> fold(look(), transactions, row -> {}));
  }

  @Override
  public void undo(Predicate<Transaction> transactions) {
    Look look = collector.call(connection -> look());
    try (Undo undo =
        collector
            .history()
            .undoer(table -> true, collector.catalog())
            .prepare(
                output -> read(look, transactions, new TransactionDelimiter(output)::deliver))) {
      undo.rowsOnly().apply(done -> {});
    }
  }

  /** The history now, and the notices about tables that the look for it has found. */
  private record Look(Extent extent, List<Notice> notices) {}

  private Look look() {
    List<Notice> notices = new ArrayList<>();
    return new Look(collector.refresh(start, notices), notices);
  }

  /** It also passes on each row that is left, as it is now. */
  private Leftovers fold(Look look, Predicate<Transaction> transactions, Consumer<Row> present) {
    Summary rows = new Summary();
    Set<Writer> writers = new LinkedHashSet<>();
    List<Notice> notices = new ArrayList<>();
    try (NetEffect effect = new NetEffect()) {
      read(
          look,
          transactions,
          event -> {
            if (event instanceof Operation operation) {
              effect.add(operation);
            } else if (event instanceof Notice notice && notice.kind() != Notice.Kind.STATUS) {
              notices.add(
                  Objects.requireNonNullElse(collector.columnFilter().apply(notice), notice));
            }
          });
      for (Operation folded : effect) {
        rows.add(folded);
        writers.add(Writer.of(folded.transaction()));
        Optional.ofNullable(folded.after()).ifPresent(present);
      }
    }
    return new Leftovers(rows, writers, notices);
  }

  /** The rows of a table that was dropped before this watcher came are gone with it. */
  private void read(Look look, Predicate<Transaction> transactions, Consumer<Event> events) {
    Extent extent = look.extent;
    look.notices.forEach(events);
    if (extent.gaps() > 0) {
      log.gaps().stream()
          .filter(gap -> !start.pastGaps().contains(gap.id()))
          .map(Gap::notice)
          .forEach(events);
    }
    log.schemaChanges(start.lastSchemaChange(), extent.lastSchemaChange(), start.no()).stream()
        .map(AuditLog.StoredChange::notice)
        .filter(notice -> start.lastSchemaChange() > 0 || !notice.at().isBefore(start.at()))
        .forEach(events);
    if (!extent.lineage().equals(start.lineage()) || extent.stored().first() > start.no() + 1) {
      events.accept(
          Notice.now(
              source.database(),
              Notice.Cause.HISTORY_DELETED,
              null,
              "A part of the history has been deleted."));
    }
    RemainingOperations.read(
        log,
        new Range(start.no() + 1, extent.stored().last()),
        event -> {
          if (!(event instanceof Operation operation)
              || (source.provisioner().hasWatched(operation.table().id())
                  && transactions.test(operation.transaction()))) {
            events.accept(event);
          }
        });
  }

  @Override
  public Map<TableName, String> windBackSequences(List<String> except) {
    return sequences.isEmpty() ? Map.of() : collector.call(connection -> windBack(except));
  }

  private Map<TableName, String> windBack(List<String> except) {
    Look look = look();
    Map<Definition, SequenceValue> moved = presentValues(collector);
    moved
        .entrySet()
        .removeIf(
            each -> each.getValue().equals(sequences.getOrDefault(each.getKey(), each.getValue())));
    moved.keySet().removeIf(listed(except, collector.catalog().sequences()));
    if (moved.isEmpty()) {
      return Map.of();
    }
    Map<Definition, DrawnValues> inNoKey = new HashMap<>();
    moved.forEach(
        (each, now) ->
            inNoKey.put(each, new DrawnValues(Objects.requireNonNull(sequences.get(each)), now)));
    Leftovers left =
        fold(look, anyone -> true, row -> inNoKey.values().removeIf(each -> each.areInKeyOf(row)));
    Map<TableName, String> staying = new LinkedHashMap<>();
    List<SequenceValue> free = new ArrayList<>();
    for (Definition each : moved.keySet()) {
      String obstacle = obstacle(each, left, !inNoKey.containsKey(each));
      if (obstacle == null) {
        free.add(sequences.get(each));
      }
      staying.put(
          each.name(), Objects.requireNonNullElse(obstacle, "another transaction may be using it"));
    }
    if (!free.isEmpty()) {
      Sequences database = log.sequences().orElseThrow();
      staying.keySet().removeAll(database.set(free, look.extent.stored().last()));
    }
    return staying;
  }

  private static Predicate<Definition> listed(List<String> entries, List<Definition> all) {
    if (entries.isEmpty()) {
      return any -> false;
    }
    Set<TableName> known = new HashSet<>();
    all.forEach(each -> known.addAll(namesOf(each)));
    TableList list = TableList.of(entries, "The sequences to keep");
    for (TableList.Entry entry : list.named()) {
      if (known.stream().noneMatch(entry.matcher(known, null))) {
        throw new UsageException(
            "No sequence, and no table with one, is called '%s'.%s"
                .formatted(
                    entry.text(),
                    Names.suggestion(entry.text(), known.stream().map(TableName::name).toList())));
      }
    }
    Predicate<Set<TableName>> matcher = list.aliasMatcher(known, null);
    return each -> matcher.test(namesOf(each));
  }

  private static Set<TableName> namesOf(Definition sequence) {
    Set<TableName> names = new HashSet<>(sequence.users());
    names.add(sequence.name());
    return names;
  }

  /** A sequence that no table names, such as an ORM's, may serve any table. */
  private @Nullable String obstacle(Definition sequence, Leftovers left, boolean isInKey) {
    List<TableName> users = sequence.users();
    Set<TableName> changed = left.rows().counts().keySet();
    if (Math.abs(sequence.increment()) != 1) {
      // Hibernate draws 51 and then hands out 2 to 51 from memory, for as long as its JVM lives.
      return "it steps by %d, so a generator such as Hibernate's may hold a block of its values"
          .formatted(sequence.increment());
    } else if (left.notices().stream().anyMatch(notice -> notice.kind() == Notice.Kind.GAP)) {
      return "dbw has not seen all changes";
    } else if (isInKey
        || (users.isEmpty() ? !changed.isEmpty() : !Collections.disjoint(users, changed))) {
      return "a row that is left may have one of its values";
    } else if (users.isEmpty() ? mayWriteUnwatched() : !source.tables().containsAll(users)) {
      return "a table that is not watched may draw from it";
    }
    return null;
  }

  private boolean mayWriteUnwatched() {
    return source.isNarrowed() || !new InstalledTriggers(source).skippedButWritable().isEmpty();
  }

  @Override
  public void store() {
    collector.run(() -> log.mark(markOf(watch), start.no()));
  }

  @Override
  public void forget() {
    collector.run(() -> log.deleteMark(markOf(watch)));
  }
}

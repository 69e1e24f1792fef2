package com.dbw.internal.local;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.internal.local.Block.Bytes;
import com.dbw.internal.local.Block.Truncation;
import com.dbw.spi.AuditLog;
import com.dbw.spi.Installation;
import com.dbw.spi.UndoLog;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A local history as one {@link Index} has it. It has no marks, and cannot be changed. */
final class LocalLog implements AuditLog, UndoLog {
  private final HistoryFolder folder;
  private final Index index;
  private final Map<Table, Table> tables = new ConcurrentHashMap<>();
  private volatile @Nullable Loaded loaded;

  private record Loaded(Block block, List<Operation> operations) {}

  LocalLog(HistoryFolder folder, Index index) {
    this.folder = folder;
    this.index = index;
  }

  Index index() {
    return index;
  }

  @Override
  public Extent advance() {
    return extentAt(Instant.now());
  }

  Extent extentAt(Instant now) {
    String id = folder.path().toString();
    return new Extent(id, id, 0, index.stored(), gaps().size(), now, index.lastSchemaChange());
  }

  @Override
  public boolean await(Duration longest) throws InterruptedException {
    Thread.sleep(longest.toMillis());
    return true; // another dbw may have begun to record
  }

  @Override
  public Page read(Range range, boolean withQuery) {
    Block block =
        blockFrom(range.first()).filter(each -> each.numbers().overlaps(range)).orElse(null);
    if (block == null) {
      return new Page(List.of(), new Range(range.last() + 1, range.last()), false);
    }
    long first = Math.max(range.first(), block.numbers().first());
    long last = Math.min(range.last(), block.numbers().last());
    List<Event> events = new ArrayList<>();
    long next = first;
    String cause = "it was damaged when dbw saved it";
    try {
      for (Operation operation : operations(block)) {
        if (operation.no() >= first && operation.no() <= last) {
          addUnreadable(next, operation.no() - 1, cause, events);
          events.add(withQuery ? operation : withoutQuery(operation));
          next = operation.no() + 1;
        }
      }
    } catch (IOException e) {
      cause = "%s is damaged or gone".formatted(folder.path().resolve(block.segment()));
    }
    addUnreadable(next, last, cause, events);
    boolean goesOn = transactionOf(last).filter(whole -> whole.last() > last).isPresent();
    return new Page(events, new Range(first, last), goesOn);
  }

  private void addUnreadable(long first, long last, String cause, List<Event> events) {
    if (first <= last) {
      String numbers = first == last ? "No. " + first : "No. " + first + " to " + last;
      String message = "%s cannot be read: %s.".formatted(numbers, cause);
      events.add(Notice.now(folder.database(), Notice.Cause.UNREADABLE, null, message));
    }
  }

  private static Operation withoutQuery(Operation it) {
    return new Operation(
        it.no(),
        it.transaction(),
        it.at(),
        it.kind(),
        it.table(),
        it.before(),
        it.after(),
        null,
        it.found());
  }

  @Override
  public OptionalLong firstSince(Instant time) {
    for (Block block : index.blocks()) {
      if (!block.latest().isBefore(time)) {
        return OptionalLong.of(
            readable(block).stream()
                .filter(operation -> !operation.transaction().at().isBefore(time))
                .mapToLong(Operation::no)
                .findFirst()
                .orElse(block.numbers().first()));
      }
    }
    return OptionalLong.empty();
  }

  @Override
  public Optional<Range> transaction(String id) {
    for (int i = index.blocks().size() - 1; i >= 0; i--) {
      for (Operation operation : readable(index.blocks().get(i))) {
        if (operation.transaction().id().equals(id)) {
          return transactionOf(operation.no());
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public Optional<Range> transactionOf(long no) {
    return blockFrom(no).map(block -> transactionIn(block, no));
  }

  /** A number that cannot be read counts to the transactions on both sides of it. */
  private Range transactionIn(Block block, long no) {
    List<Operation> all = readable(block);
    int at = firstIndex(all, Operation::no, no);
    if (at == all.size()) {
      return block.transactions();
    }
    String id = all.get(at).transaction().id();
    int before = at;
    while (before >= 0 && all.get(before).transaction().id().equals(id)) {
      before--;
    }
    int after = at;
    while (after < all.size() && all.get(after).transaction().id().equals(id)) {
      after++;
    }
    return new Range(
        before < 0 ? block.transactions().first() : all.get(before).no() + 1,
        after == all.size() ? block.transactions().last() : all.get(after).no() - 1);
  }

  @Override
  public List<StoredChange> schemaChanges(long afterId, long lastId, long reachingNo) {
    return index
        .changes()
        .filter(change -> change.id() > afterId && change.id() <= lastId)
        .filter(change -> Math.max(change.afterNo(), change.operations().last()) >= reachingNo)
        .toList();
  }

  @Override
  public List<Gap> gaps() {
    return all(Run.Contents::gaps).map(Run.PlacedGap::gap).toList();
  }

  /** As {@link Installation#gapsReachingBackTo}. */
  List<Gap> gapsReachingBackTo(long no) {
    return all(Run.Contents::gaps)
        .filter(placed -> placed.fromNo() < no && no <= placed.gap().afterNo())
        .map(Run.PlacedGap::gap)
        .toList();
  }

  @Override
  public List<Table> layouts() {
    return all(Run.Contents::layouts).toList();
  }

  @Override
  public Map<TableName, List<TableName>> ancestors() {
    Map<TableName, List<TableName>> all = new HashMap<>();
    index.runs().forEach(run -> addAncestors(run.contents().ancestors(), all));
    return all;
  }

  static void addAncestors(
      Map<TableName, List<TableName>> more, Map<TableName, List<TableName>> all) {
    more.forEach(
        (table, ancestors) ->
            all.merge(
                table,
                ancestors,
                (a, b) -> Stream.concat(a.stream(), b.stream()).distinct().toList()));
  }

  @Override
  public void deleteThrough(long no) {
    throw new UnsupportedOperationException("LocalHistory changes the files");
  }

  @Override
  public void mark(String name, long no) {
    throw new UnsupportedOperationException("A mark is set in a database");
  }

  @Override
  public Map<String, Mark> marks() {
    return Map.of();
  }

  @Override
  public Optional<UndoLog> undoLog() {
    return Optional.of(this);
  }

  @Override
  public List<StoredUndo> undos() {
    return all(Run.Contents::undos).toList();
  }

  @Override
  public Optional<List<SequenceValue>> readTruncated(Operation truncate, Consumer<Row> rows) {
    Block block = blockFrom(truncate.no()).orElse(null);
    for (Truncation truncation : block == null ? List.<Truncation>of() : block.truncations()) {
      if (truncation.no() == truncate.no()) {
        try {
          for (Bytes part : truncation.parts()) {
            decode(Objects.requireNonNull(block), part)
                .forEach(delete -> rows.accept(Objects.requireNonNull(delete.before())));
          }
          return Optional.of(truncation.sequences());
        } catch (IOException e) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  @Override
  public List<SequenceValue> woundBackSince(long no) {
    return List.of();
  }

  @Override
  public Optional<Mark> checkpoint(String name, Mark mark, String scope) {
    return Optional.empty();
  }

  @Override
  public Catalog catalog() {
    return new Catalog("", index.tables().stream().map(each -> each.definition().name()).toList());
  }

  @Override
  public boolean hasSequencesAt(String mark) {
    return false;
  }

  @Override
  public List<Sequence> sequences(String mark) {
    return List.of();
  }

  private <T> Stream<T> all(Function<Run.Contents, List<T>> part) {
    return index.runs().stream().flatMap(run -> part.apply(run.contents()).stream());
  }

  /** Returns the block that has a number, or else the next. */
  private Optional<Block> blockFrom(long no) {
    List<Block> blocks = index.blocks();
    int at = firstIndex(blocks, block -> block.numbers().last(), no);
    return at < blocks.size() ? Optional.of(blocks.get(at)) : Optional.empty();
  }

  /** Finds the first of some rising items whose number is at least {@code no}, or else the size. */
  private static <T> int firstIndex(List<T> items, Function<T, Long> number, long no) {
    return (int) Bisection.first(0, items.size(), at -> number.apply(items.get((int) at)) >= no);
  }

  /** Returns none of a damaged block, which {@link #read} reports. */
  private List<Operation> readable(Block block) {
    try {
      return operations(block);
    } catch (IOException e) {
      return List.of();
    }
  }

  private List<Operation> operations(Block block) throws IOException {
    Loaded last = loaded;
    if (last == null || !last.block.equals(block)) {
      last = new Loaded(block, decode(block, block.bytes()));
      loaded = last;
    }
    return last.operations;
  }

  private List<Operation> decode(Block block, Bytes place) throws IOException {
    return BlockFormat.read(
        folder.read(block.segment(), place),
        folder.database(),
        table -> tables.computeIfAbsent(table, same -> same));
  }
}

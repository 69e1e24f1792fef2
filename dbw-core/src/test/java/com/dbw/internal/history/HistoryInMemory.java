package com.dbw.internal.history;

import com.dbw.Database;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Page;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.Coverage;
import com.dbw.spi.Installation;
import com.dbw.spi.TriggerCapture;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** A stored history for tests. Its clock ticks one second for each operation, mark and gap. */
final class HistoryInMemory {
  static final Database DATABASE = new Database("shop", "test");

  final List<Gap> laterGaps = new ArrayList<>();
  Coverage coverage = new Coverage(Map.of(), List.of());
  String lineage = "first";
  long first = 1;
  long unreadable;

  private final List<Operation> operations = new ArrayList<>();
  private final List<Gap> gaps = new ArrayList<>();
  private final Map<String, Mark> marks = new HashMap<>();
  private Instant clock = Instant.parse("2020-01-01T00:00:00Z");

  static TableName name(String table) {
    return new TableName("public", table);
  }

  Instant tick() {
    clock = clock.plusSeconds(1);
    return clock;
  }

  /** Commits one insert into each table. The transaction's id is its first number. */
  void commit(String... tables) {
    String id = String.valueOf(operations.size() + 1);
    Transaction transaction = new Transaction(DATABASE, id, tick(), null, null, null, null, null);
    for (String each : tables) {
      Table table = new Table(each, name(each), List.of(), List.of());
      Row row = new Row(table, List.of());
      operations.add(
          new Operation(
              operations.size() + 1,
              transaction,
              tick(),
              Operation.Kind.INSERT,
              table,
              null,
              row,
              null));
    }
  }

  void mark(String name) {
    marks.put(name, new Mark(operations.size(), tick()));
  }

  void gap(String table) {
    Notice notice =
        new Notice(DATABASE, tick(), Notice.Kind.GAP, Notice.Cause.TRIGGERS_OFF, name(table), "");
    gaps.add(new Gap(table, operations.size(), notice));
  }

  Extent extent() {
    Range stored = new Range(first, operations.size());
    return new Extent("installation", lineage, operations.size(), stored, gaps.size(), clock);
  }

  TriggerCapture capture() {
    return new TriggerCapture(view(Installation.class), view(AuditLog.class));
  }

  /** Implements only the methods that reading and trimming call. */
  private <T> T view(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, args) ->
                switch (method.getName()) {
                  case "advance" -> extent();
                  case "read" -> read((Range) args[0]);
                  case "gaps" -> gaps;
                  case "marks" -> marks;
                  case "coverage" -> coverage;
                  case "gapsReachingBackTo" -> laterGaps;
                  case "deleteThrough" -> {
                    first = (long) args[0] + 1;
                    yield null;
                  }
                  case "transaction" -> transaction(args[0]::equals);
                  case "transactionOf" ->
                      transaction(
                          operations.get((int) (long) args[0] - 1).transaction().id()::equals);
                  case "firstSince" ->
                      operations.stream()
                          .filter(
                              each -> each.no() >= first && !each.at().isBefore((Instant) args[0]))
                          .mapToLong(Operation::no)
                          .min();
                  default -> throw new UnsupportedOperationException(method.getName());
                }));
  }

  /** Two operations at a time, so that readers must page. */
  private Page read(Range range) {
    long from = Math.max(range.first(), first);
    long to = Math.min(range.last(), from + 1);
    if (from > to) {
      return new Page(List.of(), new Range(range.last() + 1, range.last()), false);
    }
    List<Event> events = new ArrayList<>(operations.subList((int) from - 1, (int) to));
    if (from <= unreadable && unreadable <= to) {
      events.set(
          (int) (unreadable - from), Notice.now(DATABASE, Notice.Cause.UNREADABLE, null, ""));
    }
    return new Page(events, new Range(from, to), false);
  }

  private Optional<Range> transaction(Predicate<String> id) {
    return operations.stream()
        .filter(each -> id.test(each.transaction().id()))
        .map(each -> new Range(each.no(), each.no()))
        .reduce((one, other) -> new Range(one.first(), other.last()));
  }
}

package com.dbw.web.internal.source;

import com.dbw.Database;
import com.dbw.Feed;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.spi.AuditLog.Mark;
import com.dbw.spi.AuditLog.Range;
import com.dbw.web.internal.source.RecentEvents.Held;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The timeline of what {@link RecentEvents} held at one moment. For one thread. */
final class RecentTimeline implements Timeline {
  private final Database database;
  private final List<Held> held;
  private final List<TableName> names;
  private final Scope scope;
  private final Predicate<TableName> tables;
  private final IdentityHashMap<Table, Predicate<Operation>> tests = new IdentityHashMap<>();

  RecentTimeline(Database database, List<Held> held, List<TableName> names, Scope scope) {
    if (scope.filter().namesWriter()) {
      throw needsHistory("A filter by user, application or tag");
    }
    scope.tables().check(names, null);
    this.database = database;
    this.held = held;
    this.names = names;
    this.scope = scope;
    this.tables = scope.tables().matcher(names, null);
  }

  static UsageException needsHistory(String what) {
    return new UsageException(
        what
            + " needs a stored history, and this capture keeps none. Start dbw ui with --capture trigger.");
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public Timeline where(Filter filter) {
    return new RecentTimeline(database, held, names, new Scope(filter, scope.tables()));
  }

  @Override
  public Timeline tables(TableList only) {
    return new RecentTimeline(database, held, names, new Scope(scope.filter(), only));
  }

  @Override
  public List<TableName> tableNames() {
    return names.stream().filter(tables).toList();
  }

  @Override
  public Map<String, Mark> marks() {
    return Map.of();
  }

  @Override
  public Page before(Selection selection, long no, int count) {
    return page(selection, numbers(selection).intersection(new Range(1, no - 1)), count, true);
  }

  @Override
  public Page after(Selection selection, long no, int count) {
    Range rest = new Range(no + 1, Long.MAX_VALUE);
    return page(selection, numbers(selection).intersection(rest), count, false);
  }

  private Page page(Selection selection, Range range, int count, boolean backwards) {
    List<Held> within = within(selection, range);
    List<Entry> entries = new ArrayList<>();
    Range covers = range;
    for (int i = 0, found = 0; i < within.size(); i++) {
      Held next = within.get(backwards ? within.size() - 1 - i : i);
      if (!(next.entry() instanceof TransactionEntry whole)) {
        entries.add(next.entry());
        continue;
      }
      Range numbers = whole.numbers().intersection(range);
      Summary summary = summary(next, numbers);
      if (summary.total() > 0 && ++found > count) {
        covers =
            backwards
                ? new Range(numbers.last() + 1, range.last())
                : new Range(range.first(), numbers.first() - 1);
        break;
      } else if (summary.total() > 0) {
        entries.add(new TransactionEntry(whole.transaction(), numbers, summary));
      }
    }
    if (backwards) {
      Collections.reverse(entries);
    }
    return new Page(entries, covers, !covers.equals(range));
  }

  private Summary summary(Held transaction, Range numbers) {
    TransactionEntry whole = (TransactionEntry) transaction.entry();
    if (scope.equals(Scope.ALL) && numbers.equals(whole.numbers())) {
      return whole.summary();
    }
    Summary summary = new Summary();
    matching(transaction, numbers).forEach(summary::add);
    return summary;
  }

  private Stream<Operation> matching(Held transaction, Range range) {
    return transaction.operations().stream()
        .filter(operation -> operation.no() >= range.first() && operation.no() <= range.last())
        .filter(operation -> tests.computeIfAbsent(operation.table(), this::test).test(operation));
  }

  private Predicate<Operation> test(Table table) {
    return tables.test(table.name()) || tables.test(table.watchedName())
        ? scope.filter().on(table, new BitSet())
        : operation -> false;
  }

  /** Returns the transactions that overlap a range, and the notices inside it or at its ends. */
  private List<Held> within(Selection selection, Range range) {
    boolean hasStart =
        !(selection instanceof Selection.OfTransaction || selection instanceof Selection.Numbers);
    return held.stream()
        .filter(
            each ->
                each.entry() instanceof TransactionEntry transaction
                    ? transaction.numbers().overlaps(range)
                    : each.entry().afterNo() >= range.first() - (hasStart ? 1 : 0)
                        && each.entry().afterNo() <= range.last())
        .toList();
  }

  private Range numbers(Selection selection) {
    long last = lastNo(transaction -> true);
    if (selection instanceof Selection.Until until) {
      return numbers(until.selection()).intersection(new Range(1, noAt(until.end())));
    } else if (selection instanceof Selection.Numbers numbers) {
      return new Range(numbers.first(), Math.min(numbers.last(), last));
    } else if (selection instanceof Selection.SinceNo since) {
      return new Range(since.no() + 1, last);
    } else if (selection instanceof Selection.SinceTime since) {
      return new Range(noAt(new Point.Time(since.time())) + 1, last);
    } else if (selection instanceof Selection.Recent recent) {
      return numbers(new Selection.SinceTime(Instant.now().minus(recent.time())));
    } else if (selection instanceof Selection.OfTransaction one) {
      return transactions()
          .filter(each -> each.transaction().id().equals(one.id()))
          .findFirst()
          .orElseThrow(
              () ->
                  new UsageException(
                      "The page holds no transaction %s. Choose one in the timeline."
                          .formatted(one.id())))
          .numbers();
    }
    throw needsHistory("A mark");
  }

  private long noAt(Point point) {
    if (point instanceof Point.No number) {
      return number.no();
    } else if (point instanceof Point.Time time) {
      return lastNo(each -> each.transaction().at().isBefore(time.time()));
    }
    throw needsHistory("A mark");
  }

  private long lastNo(Predicate<TransactionEntry> test) {
    return transactions().filter(test).mapToLong(each -> each.numbers().last()).max().orElse(0);
  }

  private Stream<TransactionEntry> transactions() {
    return held.stream()
        .map(Held::entry)
        .filter(TransactionEntry.class::isInstance)
        .map(TransactionEntry.class::cast);
  }

  @Override
  public boolean await(Duration longest) {
    return false; // It is of one moment.
  }

  @Override
  public Optional<Span> span() {
    List<Instant> times =
        transactions()
            .map(each -> each.transaction().at().truncatedTo(ChronoUnit.SECONDS))
            .toList();
    return times.isEmpty()
        ? Optional.empty()
        : Optional.of(new Span(Collections.min(times), Collections.max(times).plusSeconds(1)));
  }

  @Override
  public List<Bucket> activity(Instant from, Instant to, int buckets) {
    Duration width = Duration.between(from, to).dividedBy(buckets);
    long[] counts = new long[buckets];
    for (Held each : held) {
      if (each.entry() instanceof TransactionEntry entry) {
        Instant at = entry.transaction().at();
        if (!at.isBefore(from) && at.isBefore(to)) {
          int bucket = (int) (Duration.between(from, at).toMillis() / width.toMillis());
          counts[Math.min(bucket, buckets - 1)] += summary(each, entry.numbers()).total();
        }
      }
    }
    return IntStream.range(0, buckets)
        .mapToObj(
            i ->
                new Bucket(
                    from.plus(width.multipliedBy(i)),
                    from.plus(width.multipliedBy(i + 1)),
                    counts[i]))
        .toList();
  }

  @Override
  public Feed read(Selection selection) {
    Range range = numbers(selection);
    return new Feed() {
      private volatile boolean stopped;

      @Override
      public void run(Output output) {
        for (Held each : within(selection, range)) {
          if (each.entry() instanceof NoticeEntry entry) {
            output.notice(entry.notice());
          }
          List<Operation> operations = matching(each, range).toList();
          operations.stream().takeWhile(operation -> !stopped).forEach(output::operation);
          if (!operations.isEmpty()) {
            output.endTransaction();
          }
          if (stopped) {
            break;
          }
        }
        output.finish();
      }

      @Override
      public void stop() {
        stopped = true;
      }

      @Override
      public void awaitIdle() {}
    };
  }

  @Override
  public Feed readNet(Selection selection) {
    throw needsHistory("The net effect");
  }

  @Override
  public Table rowsAt(String table, Point point, RowVisitor rows) {
    throw needsHistory("Showing a table's rows");
  }

  @Override
  public Table rowsNow(String table, RowVisitor rows) {
    throw needsHistory("Showing a table's rows");
  }

  @Override
  public void differences(String table, Point point, Output output) {
    throw needsHistory("Showing a table's rows");
  }
}

package com.dbw.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.feed.View;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.spi.AuditSource;
import com.dbw.spi.AuditSource.Batch;
import com.dbw.spi.AuditSource.State;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
  private static final Table TABLE = new Table("1", new TableName("s", "t"), List.of(), List.of());

  private final List<List<Operation>> shown = new ArrayList<>();
  private final Output output =
      new Output() {
        private final List<Operation> open = new ArrayList<>();

        @Override
        public void operation(Operation operation) {
          open.add(operation);
        }

        @Override
        public void endTransaction() {
          shown.add(List.copyOf(open));
          open.clear();
        }
      };

  static LongStream seeds() {
    return LongStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void mergesByTimeAndKeepsTransactionsWholeHoweverTheyAreCutIntoBatches(long seed) {
    Random random = new Random(seed * 7919);
    List<List<Operation>> expected = new ArrayList<>();
    List<Pipeline.Input> inputs = new ArrayList<>();
    for (int source = 0; source < 3; source++) {
      List<List<Operation>> transactions = transactions(source, random);
      inputs.add(
          new Pipeline.Input(
              cut(transactions, random),
              new EventFilter(
                  View.ALL, ColumnRules.byName(View.ALL), table -> true, PipelineTest::passes)));
      transactions.stream()
          .map(transaction -> transaction.stream().filter(PipelineTest::passes).toList())
          .filter(transaction -> !transaction.isEmpty())
          .forEach(expected::add);
    }
    expected.sort(Comparator.comparing(transaction -> transaction.get(0).at()));

    new Pipeline(inputs, Duration.ZERO).run(output);

    assertThat(shown).isEqualTo(expected);
  }

  @Test
  void aSourceThatFailsDoesNotCostTheOthersTheirChanges() {
    Random random = new Random(1);
    List<List<Operation>> transactions = transactions(0, random);
    AuditSource broken =
        wait -> {
          throw new DbwException("broken");
        };
    Pipeline feed =
        new Pipeline(
            List.of(
                new Pipeline.Input(broken, new EventFilter(View.ALL, table -> true)),
                new Pipeline.Input(
                    cut(transactions, random), new EventFilter(View.ALL, table -> true))),
            Duration.ZERO);

    assertThatThrownBy(() -> feed.run(output)).hasMessage("broken");
    assertThat(shown).isEqualTo(transactions);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aTransactionThatAStopOrAFailureCutsShortEndsWithAGap(boolean stops) {
    Operation first = transactions(0, new Random(1)).get(0).get(0);
    Iterator<Event> only = List.<Event>of(first).iterator();
    AuditSource source =
        wait -> {
          if (!only.hasNext() && !stops) {
            throw new DbwException("broken");
          }
          return new Batch(
              only.hasNext() ? List.of(only.next()) : List.of(), State.MID_TRANSACTION, 0);
        };
    Pipeline feed =
        new Pipeline(
            List.of(new Pipeline.Input(source, new EventFilter(View.ALL, table -> true))),
            Duration.ZERO);
    List<Object> calls = new ArrayList<>();
    Output recording =
        new Output() {
          @Override
          public void operation(Operation operation) {
            calls.add(operation);
            if (stops) {
              feed.stop();
            }
          }

          @Override
          public void notice(Notice notice) {
            calls.add(notice.kind());
          }

          @Override
          public void endTransaction() {
            calls.add("end");
          }
        };

    Throwable thrown = catchThrowable(() -> feed.run(recording));

    assertThat(thrown == null).isEqualTo(stops);
    assertThat(calls).containsExactly(first, Notice.Kind.GAP, "end");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStalledTransactionIsSplitOnlyForAnotherSourceAndWithANotice(boolean otherWrites) {
    Operation stalled = transactions(0, new Random(1)).get(0).get(0);
    Operation other = transactions(1, new Random(1)).get(0).get(0);
    CompletableFuture<Batch> ofOther = new CompletableFuture<>();
    CompletableFuture<Batch> rest = new CompletableFuture<>();
    Iterator<CompletableFuture<Batch>> ofStalled =
        List.of(
                CompletableFuture.completedFuture(
                    new Batch(List.of(stalled), State.MID_TRANSACTION, 0)),
                rest)
            .iterator();
    List<Object> calls = new ArrayList<>();
    Output output =
        new Output() {
          private int flushes;

          @Override
          public void operation(Operation operation) {
            calls.add(operation);
            ofOther.complete(new Batch(otherWrites ? List.of(other) : List.of(), State.ENDED, 0));
          }

          @Override
          public void notice(Notice notice) {
            calls.add(notice.cause());
          }

          @Override
          public void endTransaction() {
            calls.add("end");
          }

          /** The first flush after an operation ends its batch. The second is the merge's wait. */
          @Override
          public void flush() {
            if (otherWrites ? calls.contains(other) : !calls.isEmpty() && ++flushes == 2) {
              rest.complete(new Batch(List.of(stalled), State.ENDED, 0));
            }
          }
        };
    List<Pipeline.Input> inputs =
        Stream.<AuditSource>of(wait -> ofStalled.next().join(), wait -> ofOther.join())
            .map(source -> new Pipeline.Input(source, new EventFilter(View.ALL, table -> true)))
            .toList();

    new Pipeline(inputs, Duration.ZERO, Duration.ZERO).run(output);

    assertThat(calls)
        .isEqualTo(
            otherWrites
                ? List.of(stalled, Notice.Cause.RETRYING, "end", other, "end", stalled, "end")
                : List.of(stalled, stalled, "end"));
  }

  private static boolean passes(Operation operation) {
    return operation.no() % 5 > 1;
  }

  private static List<List<Operation>> transactions(int source, Random random) {
    List<List<Operation>> transactions = new ArrayList<>();
    long no = 0;
    long second = 0;
    for (int id = 0; id < 20; id++) {
      second += 1 + random.nextInt(5);
      Instant at = Instant.ofEpochSecond(second, source);
      Transaction transaction =
          new Transaction(
              new Database("db" + source, "x"), "" + id, at, null, null, null, null, null);
      List<Operation> operations = new ArrayList<>();
      for (int i = random.nextInt(6); i >= 0; i--) {
        operations.add(
            new Operation(++no, transaction, at, Operation.Kind.TRUNCATE, TABLE, null, null, null));
      }
      transactions.add(operations);
    }
    return transactions;
  }

  private static AuditSource cut(List<List<Operation>> transactions, Random random) {
    List<Operation> all = transactions.stream().flatMap(List::stream).toList();
    List<Batch> batches = new ArrayList<>();
    for (int from = 0, to; from < all.size(); from = to) {
      to = Math.min(all.size(), from + 1 + random.nextInt(7));
      State state =
          to == all.size()
              ? State.ENDED
              : all.get(to).transaction().equals(all.get(to - 1).transaction())
                  ? State.MID_TRANSACTION
                  : State.MORE;
      List<Event> events = new ArrayList<>(all.subList(from, to));
      if (from == 0) { // of this moment, and so later than every operation
        events.add(
            0, Notice.now(all.get(0).transaction().database(), Notice.Kind.STATUS, null, ""));
      }
      batches.add(new Batch(events, state, to));
    }
    Iterator<Batch> next = batches.iterator();
    return wait -> next.next();
  }
}

package com.dbw.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NetEffectTest {
  private static final Transaction TRANSACTION =
      new Transaction(new Database("d", "t"), "1", Instant.EPOCH, null, null, null, null, null);

  private final List<Operation> history = new ArrayList<>();

  enum Keys {
    FIXED,
    CHANGING,
    DEFERRED,
    NONE
  }

  @ParameterizedTest
  @EnumSource
  void leadsFromTheFirstStateToTheLast(Keys keys) {
    for (int seed = 0; seed < 1000; seed++) {
      history.clear();
      List<Row> first = IntStream.range(0, 3).mapToObj(id -> row(keys, id, 0)).toList();
      List<Row> last = work(keys, first, new Random(seed));
      List<Operation> net = fold();

      List<Row> state = new ArrayList<>(first);
      for (Operation operation : net) {
        assertThat(operation.before()).as("seed %d", seed).isNotEqualTo(operation.after());
        assertThat(operation.before() == null || state.remove(operation.before()))
            .as("seed %d: %s was there at first", seed, operation.before())
            .isTrue();
      }
      net.stream().map(Operation::after).filter(Objects::nonNull).forEach(state::add);
      assertThat(state).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(last);
      assertThat(net.stream().map(Operation::no).toList()).isSorted().doesNotHaveDuplicates();
      if (keys == Keys.FIXED) {
        assertThat(net).as("seed %d", seed).map(Operation::key).doesNotHaveDuplicates();
      }
    }
  }

  @Test
  void leavesChangesWithMaskedValuesAsTheyAre() {
    Table table = table(Keys.FIXED);
    Row maskedValue = new Row(table, List.of(new Value.Text("1"), Value.Absent.MASKED));
    record(maskedValue, null);
    record(null, maskedValue);
    Row one = new Row(table, List.of(Value.Absent.MASKED, new Value.Text("1")));
    Row two = new Row(table, List.of(Value.Absent.MASKED, new Value.Text("2")));
    record(one, two);
    record(two, one);

    assertThat(fold()).isEqualTo(history);
  }

  @Test
  void doesNotReachAcrossATruncate() {
    Row row = row(Keys.FIXED, 1, 0);
    record(row, null);
    history.add(
        new Operation(2, TRANSACTION, Instant.EPOCH, Kind.TRUNCATE, row.table(), null, null, null));
    record(null, row);

    assertThat(fold())
        .map(Operation::kind)
        .containsExactly(Kind.DELETE, Kind.TRUNCATE, Kind.INSERT);
  }

  @Test
  void followsARowWhileItsTableGainsAKey() {
    record(null, row(Keys.NONE, 1, 0));
    record(row(Keys.FIXED, 1, 0), row(Keys.FIXED, 1, 5));

    assertThat(fold()).map(Operation::kind).containsExactly(Kind.INSERT);
  }

  @Test
  void anUnknownValueMayHaveChanged() {
    Row row = new Row(table(Keys.FIXED), List.of(new Value.Text("1"), Value.Absent.UNKNOWN));
    record(row, row);

    assertThat(fold()).hasSize(1);
  }

  @Test
  void aValueThatAnUpdateLeftOutIsTakenFromTheRowsOtherChanges() {
    Value.Text one = new Value.Text("1");
    Value.Text two = new Value.Text("2");
    Row partly = new Row(table(Keys.CHANGING), List.of(two, Value.Absent.UNNEEDED));
    record(new Row(partly.table(), List.of(one, Value.Absent.UNNEEDED)), partly);
    record(row(Keys.CHANGING, 2, 7), null);
    record(null, row(Keys.CHANGING, 2, 8));
    record(partly, partly);

    assertThat(fold())
        .map(operation -> operation.before() + " " + operation.after())
        .containsExactly("{id=1, v=7} null", "null {id=2, v=8}");
  }

  @Test
  void foldsAMillionRowsInASmallHeap() throws Exception {
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx24m",
                "-cp",
                System.getProperty("java.class.path"),
                MillionRows.class.getName())
            .redirectErrorStream(true)
            .start();

    assertThat(java.getInputStream()).hasContent("1000000");
  }

  /** Inserts rows, each in a transaction of its own, updates them, and counts the net inserts. */
  static final class MillionRows {
    public static void main(String[] arguments) {
      Table table = table(Keys.FIXED);
      try (NetEffect effect = new NetEffect()) {
        for (int no = 0; no < 1_200_000; no++) {
          Value id = new Value.Text("" + no % 1_000_000);
          Row first = new Row(table, List.of(id, Value.Absent.NULL));
          Row before = no < 1_000_000 ? null : first;
          Row after = before == null ? first : new Row(table, List.of(id, id));
          Kind kind = before == null ? Kind.INSERT : Kind.UPDATE;
          Instant at = Instant.EPOCH;
          Transaction in =
              new Transaction(TRANSACTION.database(), "" + no, at, null, null, null, null, null);
          effect.add(new Operation(no, in, at, kind, table, before, after, null));
        }
        long inserts = 0;
        for (Operation operation : effect) {
          inserts += operation.kind() == Kind.INSERT ? 1 : 2;
        }
        System.out.print(inserts);
      }
    }
  }

  private List<Row> work(Keys keys, List<Row> first, Random random) {
    List<Row> rows = new ArrayList<>(first);
    for (int steps = random.nextInt(30); steps > 0; steps--) {
      int choice = rows.isEmpty() ? 0 : random.nextInt(4);
      Row before = choice == 0 ? null : rows.get(random.nextInt(rows.size()));
      int id = before != null && keys == Keys.FIXED ? before.get(0).asInt() : random.nextInt(5);
      Row after = choice == 1 ? null : row(keys, id, random.nextInt(3));
      boolean unique = keys == Keys.FIXED || keys == Keys.CHANGING;
      if (after == null
          || !unique
          || rows.stream().noneMatch(row -> !row.equals(before) && row.key().equals(after.key()))) {
        rows.remove(before);
        if (after != null) {
          rows.add(after);
        }
        record(before, after);
      }
    }
    return rows;
  }

  private void record(Row before, Row after) {
    Kind kind = before == null ? Kind.INSERT : after == null ? Kind.DELETE : Kind.UPDATE;
    Table table = (before == null ? after : before).table();
    history.add(
        new Operation(
            history.size() + 1L, TRANSACTION, Instant.EPOCH, kind, table, before, after, null));
  }

  private List<Operation> fold() {
    NetEffect effect = new NetEffect();
    history.forEach(effect::add);
    return effect.operations();
  }

  private static Row row(Keys keys, int id, int value) {
    return new Row(table(keys), List.of(new Value.Text("" + id), new Value.Text("" + value)));
  }

  private static Table table(Keys keys) {
    return new Table(
        "1",
        new TableName(null, "t"),
        List.of(
            new Column("id", "int", Column.Kind.NUMBER),
            new Column("v", "int", Column.Kind.NUMBER)),
        keys == Keys.NONE ? List.of() : List.of(0));
  }
}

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
  void anUnknownValueMayHaveChanged() {
    Row row = new Row(table(Keys.FIXED), List.of(new Value.Text("1"), Value.Absent.UNKNOWN));
    record(row, row);

    assertThat(fold()).hasSize(1);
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

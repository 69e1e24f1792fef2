package com.dbw.spi.portable;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.SqlValues;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyOrderTest {
  private static final TableName NAME = new TableName("APP", "NODE");
  private static final Table NODE =
      new Table(
          "1",
          NAME,
          List.of(SqlValues.column("ID", "INTEGER"), SqlValues.column("PARENT", "INTEGER")),
          List.of(0));

  private static Step insert(int id, int parent) {
    List<Value> values = List.of(new Value.Text("" + id), new Value.Text("" + parent));
    return new Step(id, NODE, null, new Row(NODE, values));
  }

  private static List<Step> arranged(List<Step> steps) {
    List<Step> order = new ArrayList<>();
    ForeignKey key =
        new ForeignKey(NAME, List.of("PARENT"), NAME, List.of("ID"), true, false, false);
    KeyOrder.arrange(steps, List.of(key), order::add);
    assertThat(order).containsExactlyInAnyOrderElementsOf(steps);
    return order;
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void buildsATreeFromItsRootAndTakesItDownFromItsLeaves(long seed) {
    Random random = new Random(seed);
    List<Step> inserts = new ArrayList<>();
    for (int id = 0; id < 200; id++) {
      inserts.add(insert(id, random.nextInt(id + 1)));
    }
    Collections.shuffle(inserts, random);
    List<Step> deletes = arranged(inserts.stream().map(Step::reversed).toList());
    Collections.reverse(deletes);

    for (List<Step> order : List.of(arranged(inserts), deletes)) {
      Set<Value> there = new HashSet<>();
      for (Step step : order) {
        Row row = step.to() != null ? step.to() : step.from();
        there.add(row.get(0));
        assertThat(there).contains(row.get(1));
      }
    }
  }

  @Test
  void keepsAnOrderThatIsRightAlready() {
    Step root = insert(1, 1);
    Step leaf = insert(2, 1);
    List<Step> steps = List.of(root, leaf, leaf.reversed(), root.reversed(), root, leaf);

    assertThat(arranged(steps)).isEqualTo(steps);
  }

  @Test
  void dropsNoStepOfACycle() {
    assertThat(arranged(List.of(insert(1, 2), insert(2, 1)))).hasSize(2);
  }
}

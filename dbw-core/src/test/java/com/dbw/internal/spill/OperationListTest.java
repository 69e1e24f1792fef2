package com.dbw.internal.spill;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Column;
import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Transaction;
import com.dbw.Value;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OperationListTest {
  private static final List<Value> VALUES =
      List.of(
          Value.Absent.NULL,
          Value.Absent.UNNEEDED,
          new Value.Text(""),
          new Value.Text("Zoë"),
          new Value.Text("żółć 😀 and half a pair: \ud83d"),
          new Value.Text("long".repeat(900)));

  @Test
  void givesBackWhatItTookInAnyOrderFromHeapAndFile() {
    Random random = new Random(1);
    List<Operation> added = new ArrayList<>();
    try (OperationList list = new OperationList()) {
      for (int no = 0; no < 3000; no++) {
        Value before = no == 7 ? new Value.Text("ż".repeat(1_500_000)) : pick(random);
        added.add(operation(no, before, pick(random)));
        list.add(added.get(no));
        int earlier = random.nextInt(no + 1);
        assertThat(list.get(earlier)).isEqualTo(added.get(earlier));
      }
      assertThat(list.equals(added)).isTrue();
      assertThat(list.tables()).hasSize(2);
    }
  }

  private static Value pick(Random random) {
    return VALUES.get(random.nextInt(VALUES.size()));
  }

  private static Operation operation(int no, Value before, Value after) {
    List<Column> columns = List.of(new Column("v", "text", Column.Kind.TEXT));
    Table table = new Table("" + no % 2, new TableName(null, "t"), columns, List.of());
    Transaction in =
        new Transaction(
            new Database("d", "t"), "" + no / 3, Instant.EPOCH, "user", null, "client", "9", "tag");
    return new Operation(
        no,
        in,
        Instant.ofEpochSecond(no, no),
        Operation.Kind.UPDATE,
        table,
        new Row(table, List.of(before)),
        new Row(table, List.of(after)),
        null,
        no % 5 == 0);
  }
}

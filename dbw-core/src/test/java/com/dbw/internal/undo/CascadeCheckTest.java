package com.dbw.internal.undo;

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
import com.dbw.spi.Replayer.Cascade;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CascadeCheckTest {
  private static final Table PARENT = table("p", "id");
  private static final Table CHILD = table("c", "p");

  private final List<Operation> history = new ArrayList<>();
  private Cascade cascade = cascade(List.of("p"), false);
  private String transaction = "1";
  private boolean childShown = true;
  private boolean childCaptured = true;

  @Test
  void onlyTheChildrenOfASelectedParentMustBeSelected() {
    delete(PARENT, "1");
    delete(PARENT, "2");
    delete(CHILD, "2.00");

    assertThat(culprit(1, 2, 3)).isEmpty();
    assertThat(culprit(1)).isEmpty();
    assertThat(culprit(3)).isEmpty();
    assertThat(culprit(1, 2)).contains(2L);
  }

  @Test
  void aCascadeFollowsItsCauseInTheSameTransaction() {
    delete(CHILD, "1");
    delete(PARENT, "1");
    transaction = "2";
    delete(CHILD, "1");
    assertThat(culprit(2)).isEmpty();

    cascade = cascade(List.of(), false);
    assertThat(culprit(2)).contains(2L);
  }

  @Test
  void anyRowMayBeAChildOnceItsColumnIsRenamed() {
    delete(PARENT, "1");
    delete(table("c", "old_name"), "2");

    assertThat(culprit(1)).contains(1L);
  }

  @Test
  void aTableThatIsNotShownMattersOnlyToAnOperationWithAnAction() {
    childShown = false;
    add(Kind.UPDATE, row(PARENT, "1"), row(PARENT, "2"));
    add(Kind.INSERT, null, row(PARENT, "3"));
    delete(PARENT, "2");

    assertThat(culprit(1, 2)).isEmpty();
    assertThat(culprit(1, 2, 3)).contains(3L);
  }

  @Test
  void aRowOfACascadeProvesThatItsTableWasCaptured() {
    childCaptured = false;
    delete(PARENT, "1");
    delete(CHILD, "1");
    delete(PARENT, "2");

    assertThat(culprit(1, 2)).isEmpty();
    assertThat(culprit(1, 2, 3)).contains(3L);

    cascade = cascade(List.of("p"), true);
    assertThat(culprit(1, 2)).contains(1L);
  }

  private Optional<Long> culprit(int... numbers) {
    List<Operation> selection = IntStream.of(numbers).mapToObj(no -> history.get(no - 1)).toList();
    return new CascadeCheck(
            table -> childShown,
            (table, from, to) -> childCaptured,
            selected -> history.stream().filter(operation -> !selected.contains(operation)),
            table -> List.of(table.name()))
        .violation(selection, List.of(cascade))
        .map(violation -> violation.cause().no());
  }

  private void delete(Table table, String value) {
    add(Kind.DELETE, row(table, value), null);
  }

  private void add(Kind kind, Row before, Row after) {
    Instant at = Instant.EPOCH;
    Transaction in =
        new Transaction(new Database("d", "t"), transaction, at, null, null, null, null, null);
    Table table = (before == null ? after : before).table();
    history.add(new Operation(history.size() + 1L, in, at, kind, table, before, after, null));
  }

  private static Cascade cascade(List<String> childKey, boolean partitioned) {
    return new Cascade(
        PARENT.name(), List.of("id"), CHILD.name(), childKey, true, false, partitioned);
  }

  private static Row row(Table table, String value) {
    return new Row(table, List.of(new Value.Text(value)));
  }

  private static Table table(String name, String column) {
    List<Column> columns = List.of(new Column(column, "numeric", Column.Kind.NUMBER));
    return new Table(name, new TableName(null, name), columns, List.of());
  }
}

package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static com.dbw.test.docs.Shop.shop;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Point;
import com.dbw.Recording;
import com.dbw.Row;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.Undo;
import com.dbw.feed.Filter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionsPageTest {

  @Test
  void recordAndUndo() {
    List<Operation.Kind> seen = new ArrayList<>();

    try (Session session = Session.builder(dataSource).temporary().connect();
        Recording recording = session.record()) {
      shop.order("Ada", "mug", 2);
      recording.end();

      recording.showNet(operation -> seen.add(operation.kind()));
      try (Undo undo = recording.undo()) {
        undo.apply(done -> {});
      }
    }

    assertThat(seen).containsExactlyInAnyOrder(Operation.Kind.INSERT, Operation.Kind.UPDATE);
  }

  @Test
  void leavingNothing(@TempDir Path folder) {
    try (Session session = Session.builder(dataSource).localHistory(folder).connect()) {
      session.start();
      shop.order("Ada", "mug", 2);
    }

    try (Session session = Session.builder(dataSource).localHistory(folder).connect();
        Undo undo = session.undo(new Selection.LastTransaction())) {
      undo.apply(done -> {});
      assertThat(undo.summary().total()).isEqualTo(2);
    }
  }

  @Test
  void lookingThrough() {
    List<Row> stock = new ArrayList<>();
    try (Session session = Session.builder(dataSource).temporary().connect()) {
      session.start();
      session.histories().get(0).mark("before");
      shop.order("Ada", "mug", 0);

      Timeline timeline = session.timelines().get(0);
      Timeline.Page page =
          timeline.where(Filter.ALL.withGrep("ada")).before(Selection.all(), Long.MAX_VALUE, 20);
      timeline.rowsAt("product", new Point.Mark("before"), (then, now) -> stock.add(then));

      assertThat(page.entries()).last().isInstanceOf(Timeline.TransactionEntry.class);
      assertThat(stock).isNotEmpty();
    }
  }

  @Test
  void storedHistory() {
    try (Session session = Session.builder(dataSource).temporary().connect()) {
      session.start();
      session.histories().get(0).mark("before");
      shop.order("Ada", "mug", 0);

      Changes changes = session.changes(new Selection.SinceMark("before"));
      assertThat(changes.table("orders").operations()).hasSize(1);
    }
  }
}

package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static com.dbw.test.docs.Shop.shop;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Capture;
import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Watcher;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class JavaApiPageTest {
  @AutoClose private static final Watcher watcher = Watcher.open(dataSource);

  @Test
  void captureAndUndo() {
    try (Watcher watcher = Watcher.open(dataSource)) {
      Changes changes = watcher.capture(() -> shop.order("Ada", "mug", 2));

      Operation update = changes.table("product").operations().get(0);
      assertThat(update.before().get("stock").asInt()).isEqualTo(10);
      assertThat(update.after().get("stock").asInt()).isEqualTo(8);

      watcher.undo(changes);
    }
  }

  @Test
  void builder() {
    try (Watcher watcher =
        Watcher.builder(dataSource).tables("orders").ignore("placed_at").mask("customer").open()) {
      Capture capture = watcher.start();
      shop.order("Ada", "mug", 0);

      Operation insert = capture.changes().operations().get(0);
      assertThat(insert.after().get("customer").isMasked()).isTrue();
    }
  }

  @Test
  void uncommitted() throws SQLException {
    try (Connection connection = dataSource.getConnection()) {
      connection.setAutoCommit(false);
      Changes changes = watcher.capture(connection, () -> shop.order(connection, "Ada", "mug", 2));
      connection.rollback();

      assertThat(changes.operations()).hasSize(2);
    }
  }

  @Test
  void listening() throws InterruptedException {
    BlockingQueue<Changes> transactions = new LinkedBlockingQueue<>();
    try (Watcher.Subscription subscription = watcher.listen(transactions::add)) {
      shop.order("Ada", "mug", 0);

      assertThat(transactions.poll(30, SECONDS).table("orders").operations()).hasSize(1);
    }
  }
}

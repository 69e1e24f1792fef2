package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static com.dbw.test.docs.Shop.shop;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.test.DbwExtension;
import com.dbw.test.TestChanges;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class TestingPageTest {
  @RegisterExtension
  static final DbwExtension db = DbwExtension.watching(dataSource).undoAfterEach();

  @Test
  void failure() {
    shop.order("Ada", "mug", 3);

    assertThatThrownBy(
            () -> assertThat(db).hasUpdated("product").withKey("mug").changing("stock", 10, 8))
        .hasMessageStartingWith(
            "Expecting 1 update in product, with key ['mug'], changing stock from 10 to 8, but")
        .hasMessageContainingAll("stock is 7, not 8.", "-|10", "+|7", "Ada");
  }

  @Test
  void waiting() {
    var background = CompletableFuture.runAsync(() -> shop.order("Ada", "mug", 1));

    assertThat(db).within(Duration.ofSeconds(30)).hasInserted("orders").with("customer", "Ada");
    background.join();
  }

  @Test
  void rollsBack(TestChanges changes) throws SQLException {
    Connection connection = changes.connect();
    connection.setAutoCommit(false);

    shop.order(connection, "Ada", "mug", 2);

    assertThat(changes).hasUpdated("product").changing("stock", 10, 8);
  }

  @Test
  void tagged(TestChanges changes) throws SQLException {
    changes.onlyTag("ada");

    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("SET LOCAL dbw.tag = 'ada'");
      shop.order(connection, "Ada", "mug", 2);
      connection.commit();
    }

    assertThat(changes).hasInserted("orders").times(1);
  }
}

package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.example.Order.Status;
import com.dbw.test.TestChanges;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.test.annotation.Commit;
import org.springframework.transaction.annotation.Transactional;

/** Spring rolls these tests back. dbw flushes their transaction, and looks inside it. */
@Transactional
class TransactionalTest extends ShopTestBase {
  private Order order;

  @BeforeEach
  void placeOrder() {
    order = shop.order("Ada", "mug", 2);
  }

  @Test
  void cancellingPutsTheItemsBack(TestChanges changes) {
    shop.cancel(order.id());

    assertThat(changes)
        .hasUpdated("orders")
        .changing("status", Status.PLACED, Status.CANCELLED)
        .hasUpdated("product")
        .changing("stock", 8, 10)
        .andNothingElse();
  }

  @Test
  void setUpIsNotCounted() {
    assertThat(db).hasNoChanges();
  }

  @Commit
  @RepeatedTest(2)
  void whatSpringCommitsIsTakenBack() {
    shop.order("Grace", "mug", 3);

    assertThat(db).hasUpdated("product").changing("stock", 8, 5);
  }
}

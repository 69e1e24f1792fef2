package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.dbw.example.Order.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

/** These tests commit, as the application does. Each finds 10 mugs, since each is taken back. */
class CommittingTest extends ShopTestBase {

  @RepeatedTest(2)
  void orderTakesFromTheStock() {
    shop.order("Ada", "mug", 2);

    assertThat(db)
        .hasInserted("orders")
        .with("customer", "Ada")
        .with("total", 25)
        .hasUpdated("product")
        .withKey("mug")
        .changing("stock", 10, 8)
        .andNothingElse();
  }

  @Test
  void cancellingPutsTheItemsBack() {
    Order order = shop.order("Ada", "mug", 2);
    db.test().startOver();

    shop.cancel(order.id());

    assertThat(db)
        .hasUpdated("orders")
        .withKey(order.id())
        .changing("status", Status.PLACED, Status.CANCELLED)
        .hasUpdated("product")
        .changing("stock", 8, 10)
        .andNoOtherColumn()
        .andNothingElse();
  }

  @Test
  void refusedOrderLeavesNoTrace() {
    assertThatIllegalStateException().isThrownBy(() -> shop.order("Ada", "mug", 11));

    assertThat(db).hasNoChanges();
  }

  @Test
  void orderFromAnotherThreadArrives() {
    var background = CompletableFuture.runAsync(() -> shop.order("Ada", "mug", 1));

    assertThat(db).within(Duration.ofSeconds(30)).hasInserted("orders").with("sku", "mug");
    background.join();
  }
}

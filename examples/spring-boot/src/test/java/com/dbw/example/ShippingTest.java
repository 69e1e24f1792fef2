package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;

/** Snapshots, references, JSON paths and counts of statements. */
class ShippingTest extends ShopTestBase {
  private static final String ADDRESS = "{\"city\": \"Oslo\", \"lines\": [\"Storgata 1\"]}";

  @Autowired Shipping shipping;
  @Autowired Orders orders;

  @RepeatedTest(2)
  void orderAndShip() {
    shipping.ship(shop.order("Ada", "mug", 2), ADDRESS);

    assertThat(db).matchesSnapshot();
  }

  @Test
  void theShipmentBelongsToTheNewOrder() {
    shipping.ship(shop.order("Ada", "mug", 2), ADDRESS);

    assertThat(db)
        .net()
        .hasInserted("orders")
        .with("customer", "Ada")
        .hasInserted("shipment")
        .referencing("order_id", "orders")
        .with("address.lines[0]", "Storgata 1");
  }

  /** Hibernate inserts the shipment at once, to learn its id, and sets the label by an update. */
  @Test
  void withoutNetAFailureSuggestsIt() {
    shipping.ship(shop.order("Ada", "mug", 2), ADDRESS);

    assertThatThrownBy(
            () ->
                assertThat(db)
                    .hasUpdated("product")
                    .hasInserted("orders")
                    .hasInserted("shipment")
                    .andNothingElse())
        .hasMessageContaining("start the chain with net()");
  }

  @Nested
  class WithOrders {
    private Order order;

    @BeforeEach
    void placeOrders() {
      shop.order("Grace", "coffee", 1);
      order = shop.order("Ada", "mug", 2);
    }

    /** The ids differ each time, and the snapshot calls the order orders#setup2. */
    @Transactional
    @RepeatedTest(2)
    void cancel() {
      shop.cancel(order.id());

      assertThat(db).matchesSnapshot();
    }

    @Test
    void aJoinLoadsOrdersInOneStatement() {
      orders.findAllWithProducts();

      assertThat(db).hasStatementCount(1);
    }

    @Test
    void withoutItEachProductTakesOneMore() {
      orders.findAll();

      assertThatThrownBy(() -> assertThat(db).hasStatementCountAtMost(1))
          .hasMessageContainingAll("but found 3.", "2 x select", "from product");
    }
  }
}

package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static com.dbw.test.docs.Shop.shop;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.test.DbwExtension;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderTest {
  @RegisterExtension
  static final DbwExtension db = DbwExtension.watching(dataSource).undoAfterEach();

  @Test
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
}

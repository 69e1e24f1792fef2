package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.springframework.test.annotation.DirtiesContext.MethodMode.BEFORE_METHOD;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.test.context.jdbc.SqlConfig;
import org.springframework.test.context.jdbc.SqlConfig.TransactionMode;
import org.springframework.transaction.annotation.Transactional;

/** However a test ends, the next one finds the same rows, and gets the same ids. */
class CleanStartTest extends ShopTestBase {
  private static final String ADD_TEA = "insert into product values ('tea', 3, 5)";

  @Autowired JdbcTemplate jdbc;
  @Autowired Products products;

  @RepeatedTest(2)
  void firstOrderIsNumberOne() {
    assertThat(shop.order("Ada", "mug", 1).id()).isEqualTo(1);
  }

  @Test
  @Sql(statements = ADD_TEA)
  @DirtiesContext
  void poolIsClosedAfterTheTest() {
    assertThat(shop.order("Ada", "tea", 1).id()).isEqualTo(1);
  }

  @Test
  @Sql(statements = ADD_TEA)
  @DirtiesContext(methodMode = BEFORE_METHOD)
  void poolIsReplacedBeforeTheTest() {
    assertThat(shop.order("Ada", "tea", 1).id()).isEqualTo(1);

    assertThat(db).hasInserted("orders").hasUpdated("product").andNothingElse();
  }

  @Test
  @Transactional
  @Sql(statements = ADD_TEA, config = @SqlConfig(transactionMode = TransactionMode.ISOLATED))
  void transactionFails() {
    assertThat(shop.order("Ada", "tea", 1).id()).isEqualTo(1);

    assertThatExceptionOfType(DataAccessException.class).isThrownBy(() -> jdbc.update(ADD_TEA));
  }

  @Test
  @Transactional
  @Sql(statements = ADD_TEA, config = @SqlConfig(transactionMode = TransactionMode.ISOLATED))
  void flushThrows() {
    assertThat(shop.order("Ada", "tea", 1).id()).isEqualTo(1);
    products.findById("tea").orElseThrow().putBack(-9);

    assertThatExceptionOfType(RuntimeException.class)
        .isThrownBy(db::changes)
        .withMessageContaining("product_stock_check");
  }

  @AfterAll
  static void nothingIsLeft(@Autowired JdbcTemplate jdbc) {
    assertThat(jdbc.queryForList("select sku from product", String.class))
        .containsOnly("mug", "coffee");
    assertThat(jdbc.queryForObject("select is_called from orders_id_seq", Boolean.class)).isFalse();
  }
}

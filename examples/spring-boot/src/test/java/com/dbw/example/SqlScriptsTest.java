package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.test.context.jdbc.Sql.ExecutionPhase.AFTER_TEST_CLASS;
import static org.springframework.test.context.jdbc.Sql.ExecutionPhase.AFTER_TEST_METHOD;
import static org.springframework.test.context.jdbc.Sql.ExecutionPhase.BEFORE_TEST_CLASS;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.context.jdbc.Sql;
import org.springframework.transaction.annotation.Transactional;

/** What scripts do around a test is taken back with it. What they do around the class stays. */
@Sql(statements = "insert into product values ('jug', 9, 1)", executionPhase = BEFORE_TEST_CLASS)
@Sql(statements = "delete from product where sku = 'jug'", executionPhase = AFTER_TEST_CLASS)
class SqlScriptsTest extends ShopTestBase {
  private static final String ADD_TEA = "insert into product values ('tea', 3, 5)";

  @RepeatedTest(2)
  @Sql(statements = ADD_TEA)
  void scriptBefore() {
    shop.order("Ada", "tea", 1);

    assertThat(db).hasInserted("orders").hasUpdated("product").andNothingElse();
  }

  @Test
  @Sql(statements = ADD_TEA)
  @Sql(statements = "delete from product where sku = 'tea'", executionPhase = AFTER_TEST_METHOD)
  void scriptsBeforeAndAfter() {
    assertThat(db).hasNoChanges();
  }

  @Test
  @Transactional
  @Sql(statements = ADD_TEA)
  void scriptInTheTransaction() {
    assertThat(db).hasNoChanges();
  }

  @AfterAll
  static void onlyTheScriptOfTheClassHasLeftARow(@Autowired Products products) {
    assertThat(products.findAll()).extracting("sku").containsOnly("mug", "coffee", "jug");
  }
}

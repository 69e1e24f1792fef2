package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.test.TestChanges;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Transactional;

/** Tests that roll back run at the same time. dbw lets a test that commits run between them. */
class ParallelTest extends ShopTestBase {
  @Autowired Orders orders;

  @RepeatedTest(8)
  @Execution(ExecutionMode.CONCURRENT)
  @Transactional
  void rollsBack(TestChanges changes) {
    shop.order("Ada", "coffee", 1);

    assertThat(orders.count()).isEqualTo(1);
    assertThat(changes).hasInserted("orders").hasUpdated("product").andNothingElse();
  }

  /** Tests that commit must take turns, or say whose changes are whose. */
  @RepeatedTest(4)
  @Execution(ExecutionMode.CONCURRENT)
  @ResourceLock("commits")
  void commits(TestChanges changes) {
    shop.order("Grace", "mug", 2);

    assertThat(changes).hasInserted("orders").hasUpdated("product").andNothingElse();
  }
}

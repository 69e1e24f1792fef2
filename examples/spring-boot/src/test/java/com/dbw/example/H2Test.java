package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.test.DbwExtension;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.transaction.annotation.Transactional;

/** With no URL given, Spring Boot runs the application on an in-memory H2. */
@SpringBootTest(properties = {"logging.level.root=warn", "spring.main.banner-mode=off"})
class H2Test {
  @RegisterExtension static final DbwExtension db = DbwExtension.watchingSpring().undoAfterEach();

  @Autowired Shop shop;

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
  @Transactional
  void whatSpringRollsBackIsSeenToo() {
    shop.order("Grace", "mug", 3);

    assertThat(db).hasUpdated("product").changing("stock", 10, 7);
  }
}

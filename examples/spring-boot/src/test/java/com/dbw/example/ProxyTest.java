package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Watcher;
import com.dbw.jdbc.Execution;
import com.dbw.jdbc.JdbcWatcher;
import com.dbw.postgres.internal.sandbox.ThrowawayPostgres;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.transaction.support.TransactionTemplate;

/** Hibernate with batching, on HikariCP behind dbw-jdbc. The proxy must see what triggers see. */
@SpringBootTest(
    properties = {
      "logging.level.root=warn",
      "spring.main.banner-mode=off",
      "spring.jpa.properties.hibernate.jdbc.batch_size=20",
      "spring.jpa.properties.hibernate.order_updates=true"
    })
class ProxyTest {
  @Autowired Shop shop;
  @Autowired Orders orders;
  @Autowired TransactionTemplate transactions;
  @Autowired HikariDataSource pool;
  @Autowired Heard heard;

  @Test
  void seesWhatTriggersSee() {
    List<Operation> expected;
    try (Watcher watcher = Watcher.builder(pool).tables("product", "orders").open()) {
      heard.operations.clear();
      heard.notices.clear();
      expected = List.copyOf(watcher.capture(this::trade).operations());
    }

    assertThat(heard.notices).isEmpty();
    assertThat(rows(heard.operations)).hasSize(92).containsExactlyElementsOf(rows(expected));
    assertThat(heard.executions)
        .filteredOn(each -> each.parameters().size() == 20)
        .map(each -> each.sql().substring(0, 6))
        .containsExactly("update", "delete");
  }

  private void trade() {
    List<Long> ids =
        transactions.execute(
            status ->
                IntStream.range(0, 30)
                    .mapToObj(i -> shop.order("No. " + i, "coffee", 1).id())
                    .toList());
    transactions.executeWithoutResult(
        status -> {
          orders.save(shop.order("Nobody", "mug", 1));
          status.flush();
          status.setRollbackOnly();
        });
    transactions.executeWithoutResult(status -> ids.forEach(shop::cancel));
    orders.deleteAll();
  }

  private static List<String> rows(List<Operation> operations) {
    return operations.stream()
        .map(
            each ->
                "%s %s %s -> %s"
                    .formatted(each.transaction().id(), each.table(), each.before(), each.after()))
        .toList();
  }

  static final class Heard implements Output {
    final List<Operation> operations = new ArrayList<>();
    final List<Notice> notices = new ArrayList<>();
    final List<Execution> executions = new ArrayList<>();

    @Override
    public void operation(Operation operation) {
      operations.add(operation);
    }

    @Override
    public void notice(Notice notice) {
      notices.add(notice);
    }
  }

  @TestConfiguration
  static class Wiring {
    @Bean
    ThrowawayPostgres server() {
      String bin = System.getProperty("dbw.postgres.bin", "");
      return ThrowawayPostgres.start(bin.isEmpty() ? null : Path.of(bin), Map.of());
    }

    @Bean
    HikariDataSource pool(ThrowawayPostgres server) {
      HikariDataSource pool = new HikariDataSource();
      pool.setJdbcUrl("jdbc:postgresql://127.0.0.1:" + server.port() + "/postgres");
      pool.setUsername("postgres");
      pool.setPassword(server.password());
      pool.setMaximumPoolSize(3);
      return pool;
    }

    @Bean
    Heard heard() {
      return new Heard();
    }

    @Bean
    @Primary
    DataSource watched(HikariDataSource pool, Heard heard) {
      return JdbcWatcher.builder()
          .listener(heard)
          .statementListener(heard.executions::add)
          .build()
          .wrap(pool);
    }
  }
}

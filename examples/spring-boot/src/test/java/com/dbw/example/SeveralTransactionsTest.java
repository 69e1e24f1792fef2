package com.dbw.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.transaction.TransactionDefinition.PROPAGATION_REQUIRES_NEW;

import com.dbw.test.DbwExtension;
import com.zaxxer.hikari.HikariDataSource;
import jakarta.persistence.EntityManagerFactory;
import javax.sql.DataSource;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

/** dbw sees the test's transaction whichever manager began it, and however dbw itself connects. */
@Import(SeveralTransactionsTest.Managers.class)
@Transactional("jpaTx")
class SeveralTransactionsTest extends ShopTestBase {
  @Autowired HikariDataSource pool;
  @Autowired Products products;

  @Autowired
  @Qualifier("jpaTx")
  PlatformTransactionManager jpaTx;

  @RegisterExtension final DbwExtension bySupplier = DbwExtension.watching(() -> pool);

  @Test
  void seesWhatJpaHoldsBack() {
    products.findById("mug").orElseThrow().putBack(1);

    assertThatThrownBy(() -> assertThat(db).hasNoChanges()).hasMessageContaining("UPDATE");
  }

  @Test
  void seesItWithoutWatchingSpring() {
    products.findById("mug").orElseThrow().putBack(1);

    assertThat(bySupplier).hasUpdated("product").changing("stock", 10, 11).andNothingElse();
  }

  @RepeatedTest(2)
  void seesBothSidesOfRequiresNew() {
    products.findById("mug").orElseThrow().putBack(1);
    TransactionTemplate inner = new TransactionTemplate(jpaTx);
    inner.setPropagationBehavior(PROPAGATION_REQUIRES_NEW);

    inner.executeWithoutResult(
        status -> {
          products.findById("coffee").orElseThrow().putBack(1);
          assertThat(db).hasUpdated("product").times(2);
        });

    assertThat(db).hasUpdated("product").changing("stock", 40, 41).hasUpdated("product");
  }

  @Test
  void seesTheTransactionOfASecondDataSource() {
    DataSource second =
        new DriverManagerDataSource(pool.getJdbcUrl(), pool.getUsername(), pool.getPassword());

    new TransactionTemplate(new JdbcTransactionManager(second))
        .executeWithoutResult(
            status -> {
              new JdbcTemplate(second).update("delete from product where sku = 'coffee'");
              assertThat(db).hasDeleted("product").andNothingElse();
              status.setRollbackOnly();
            });
  }

  @TestConfiguration
  static class Managers {
    @Bean
    @Primary
    PlatformTransactionManager jdbcTx(DataSource dataSource) {
      return new JdbcTransactionManager(dataSource);
    }

    @Bean({"jpaTx", "transactionManager"})
    PlatformTransactionManager jpaTx(EntityManagerFactory factory) {
      return new JpaTransactionManager(factory);
    }
  }
}

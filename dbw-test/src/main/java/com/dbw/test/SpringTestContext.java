package com.dbw.test;

import javax.sql.DataSource;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/** Finds the data source of a Spring test. Only {@code watchingSpring()} loads this class. */
final class SpringTestContext {
  private SpringTestContext() {}

  /** Returns the pool itself, since dbw must not join the test's transaction. */
  static DataSource dataSource(ExtensionContext context) {
    DataSource bean = SpringExtension.getApplicationContext(context).getBean(DataSource.class);
    DataSource target =
        bean instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : null;
    return target == null ? bean : target;
  }
}

package com.dbw.test;

import java.sql.Connection;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.test.context.junit.jupiter.SpringExtension;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The data source and the transaction of a Spring test. The only class that needs Spring. */
final class SpringAccess implements Access {

  @Override
  public Route route(ExtensionContext context) {
    return new Route.Pooled(dataSource(context));
  }

  @Override
  public boolean isReadyEarly() {
    return true;
  }

  @Override
  public Optional<Connection> flushedTransaction(ExtensionContext context) {
    if (TransactionSynchronizationManager.isActualTransactionActive()
        && TransactionSynchronizationManager.getResource(dataSource(context))
            instanceof ConnectionHolder holder) {
      // JPA holds changes back until a flush. Joining the transaction commits nothing.
      new TransactionTemplate(bean(context, PlatformTransactionManager.class))
          .executeWithoutResult(TransactionStatus::flush);
      return Optional.of(holder.getConnection());
    }
    return Optional.empty();
  }

  private static DataSource dataSource(ExtensionContext context) {
    DataSource bean = bean(context, DataSource.class);
    DataSource target =
        bean instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : null;
    return target == null ? bean : target;
  }

  private static <T> T bean(ExtensionContext context, Class<T> type) {
    return SpringExtension.getApplicationContext(context).getBean(type);
  }
}

package com.dbw.test;

import java.lang.annotation.Annotation;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.ApplicationListener;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.test.annotation.Rollback;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.junit.jupiter.SpringExtension;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/**
 * Reads a Spring test's context and annotations. It is loaded only where Spring's test support is.
 */
final class SpringTestContext {
  private SpringTestContext() {}

  /** Returns the pool itself, since dbw must not join the test's transaction. */
  static DataSource dataSource(ExtensionContext context) {
    DataSource bean = SpringExtension.getApplicationContext(context).getBean(DataSource.class);
    DataSource target =
        bean instanceof TransactionAwareDataSourceProxy proxy ? proxy.getTargetDataSource() : null;
    return target == null ? bean : target;
  }

  /** Has an action run when the test's application context closes, while its pool is still open. */
  static void onClose(ExtensionContext context, Runnable action) {
    if (SpringExtension.getApplicationContext(context)
        instanceof ConfigurableApplicationContext own) {
      ApplicationListener<ApplicationEvent> listener =
          event -> {
            if (event instanceof ContextClosedEvent closed
                && own.equals(closed.getApplicationContext())) {
              action.run();
            }
          };
      own.addApplicationListener(listener);
    }
  }

  /** Tells whether a test runs in a transaction that Spring will roll back. */
  static boolean rollsBack(ExtensionContext context) {
    Transactional transactional = annotation(context, Transactional.class);
    Rollback rollback = annotation(context, Rollback.class);
    return transactional != null
        && transactional.propagation() != Propagation.NOT_SUPPORTED
        && transactional.propagation() != Propagation.NEVER
        && (rollback == null || rollback.value());
  }

  private static <A extends Annotation> @Nullable A annotation(
      ExtensionContext context, Class<A> type) {
    A own = AnnotatedElementUtils.findMergedAnnotation(context.getRequiredTestMethod(), type);
    return own != null
        ? own
        : TestContextAnnotationUtils.findMergedAnnotation(context.getRequiredTestClass(), type);
  }
}

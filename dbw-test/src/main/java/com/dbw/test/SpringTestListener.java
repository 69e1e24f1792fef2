package com.dbw.test;

import java.util.List;
import org.springframework.core.Ordered;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.TestExecutionListener;
import org.springframework.test.context.jdbc.Sql;

/**
 * Runs {@link SpringHooks} once {@code @DirtiesContext} has replaced the application context, and
 * before Spring begins the test's transaction or runs its {@code @Sql}. Spring finds it by {@code
 * META-INF/spring.factories}.
 */
final class SpringTestListener implements TestExecutionListener, Ordered {
  @Override
  public int getOrder() {
    return 3500;
  }

  /**
   * The hooks load the application context. Unless a script is about to, that must wait until other
   * extensions have run, since one may start the database.
   */
  @Override
  public void beforeTestClass(TestContext context) {
    List<Runnable> hooks = SpringHooks.take();
    if (TestContextAnnotationUtils.getMergedRepeatableAnnotations(context.getTestClass(), Sql.class)
        .stream()
        // By name, since the constant is new in Spring 6.1.
        .anyMatch(script -> script.executionPhase().name().equals("BEFORE_TEST_CLASS"))) {
      hooks.forEach(Runnable::run);
    }
  }

  @Override
  public void beforeTestMethod(TestContext context) {
    SpringHooks.take().forEach(Runnable::run);
  }
}

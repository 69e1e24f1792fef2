package com.dbw.test;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.ReflectionUtils;

/**
 * The transactions that Spring has open on one thread, whichever manager began them. This class is
 * loaded only where Spring's JDBC support is on the class path.
 */
final class SpringTransactions {
  private final List<Connection> connections = new ArrayList<>();
  private final List<Runnable> flushes = new ArrayList<>();

  /** Finds those of the calling thread. */
  SpringTransactions() {
    if (!TransactionSynchronizationManager.isActualTransactionActive()) {
      return;
    }
    if (TransactionSynchronizationManager.isSynchronizationActive()) {
      TransactionSynchronizationUtils.triggerFlush();
    }
    for (Object resource : TransactionSynchronizationManager.getResourceMap().values()) {
      Method getter = ReflectionUtils.findMethod(resource.getClass(), "getEntityManager");
      if (resource instanceof ConnectionHolder holder && holder.getConnectionHandle() != null) {
        connections.add(holder.getConnection());
      } else if (getter != null) {
        Object entityManager =
            Objects.requireNonNull(ReflectionUtils.invokeMethod(getter, resource));
        flushes.add(() -> flush(getter.getReturnType(), entityManager));
      }
    }
  }

  /** Sends the changes that JPA holds back, and returns the connections. They may have ended. */
  List<Connection> flush() {
    flushes.forEach(Runnable::run);
    return connections;
  }

  /** By reflection, since an application may have no JPA, or that of javax.persistence. */
  private static void flush(Class<?> type, Object entityManager) {
    if (Objects.equals(call(type, entityManager, "isOpen"), true)
        && Objects.equals(call(type, entityManager, "isJoinedToTransaction"), true)) {
      call(type, entityManager, "flush");
    }
  }

  private static @Nullable Object call(Class<?> type, Object target, String method) {
    return ReflectionUtils.invokeMethod(
        Objects.requireNonNull(ReflectionUtils.findMethod(type, method)), target);
  }
}

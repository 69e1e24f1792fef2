package com.dbw.jdbc.internal.proxy;

import com.dbw.jdbc.internal.capture.CaptureContext;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes the proxies of one watcher. */
public record ProxyFactory(
    CaptureContext context, StatementTimer timer, StatementBroadcast broadcast) {

  public Connection wrap(Connection connection) {
    return new WatchedConnection(connection, this).self;
  }

  public DataSource wrap(DataSource dataSource) {
    return new JdbcProxy<DataSource>(dataSource) {
      @Override
      @Nullable Object answer(Object self, Method method, Object[] arguments) throws SQLException {
        Object result = call(target, method, arguments);
        return result instanceof Connection connection ? wrap(connection) : result;
      }
    }.as(DataSource.class);
  }
}

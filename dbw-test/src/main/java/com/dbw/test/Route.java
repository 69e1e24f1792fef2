package com.dbw.test;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.internal.connection.Connector;
import javax.sql.DataSource;

/** A way to a database. */
sealed interface Route {

  Connector connector();

  /** Through the user's data source. */
  record Pooled(DataSource dataSource) implements Route {
    public Pooled {
      if (dataSource == null) {
        throw new UsageException(
            "The data source is null. If it is set later, write watching(() -> dataSource).");
      }
    }

    @Override
    public Connector connector() {
      return Connector.of(dataSource);
    }
  }

  /** Through the driver. */
  record Direct(String url, String user, String password) implements Route {
    @Override
    public Connector connector() {
      return Connector.of(DatabaseConfig.ofUrl(url, user, password));
    }

    @Override
    public String toString() {
      return connector().endpoint().place();
    }
  }
}

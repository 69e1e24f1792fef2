package com.dbw.test;

import com.dbw.UsageException;
import javax.sql.DataSource;

/** How an extension was told to reach its database. */
sealed interface ConnectionSource {

  /** Through the user's data source. */
  record OfDataSource(DataSource dataSource) implements ConnectionSource {
    public OfDataSource {
      if (dataSource == null) {
        throw new UsageException(
            "The data source is null. If it is set later, write watching(() -> dataSource).");
      }
    }
  }

  /** Through the driver. */
  record OfUrl(String url, String user, String password) implements ConnectionSource {
    @Override
    public String toString() {
      return "a URL"; // it may hold a password
    }
  }
}

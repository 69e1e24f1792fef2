package com.dbw.h2;

import com.dbw.Watcher;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.spi.portable.OwnTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.UUID;

/** An H2 database that lasts until it is closed. */
record H2Database(String url) implements Subject {
  /** The settings each start with a semicolon. */
  static H2Database inMemory(String settings) {
    return new H2Database(
        "jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=30000" + settings);
  }

  Watcher watcher() {
    return Watcher.open(url, null, null);
  }

  @Override
  public Target target() {
    return Target.ofUrl(url);
  }

  @Override
  public Connection connect() throws SQLException {
    return DriverManager.getConnection(url);
  }

  @Override
  public boolean has(Capability capability) {
    return capability != Capability.TRUNCATE && capability != Capability.SEAMLESS_DDL;
  }

  @Override
  public String nameOf(OwnTable table) {
    return "dbw." + table.sqlName();
  }

  @Override
  public void close() {
    try {
      execute("shutdown");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

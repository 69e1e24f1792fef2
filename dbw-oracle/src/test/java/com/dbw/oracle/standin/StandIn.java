package com.dbw.oracle.standin;

import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.spi.Resources;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.UUID;

/** An empty H2 database in Oracle mode, with a mock of Oracle's dictionary. */
public final class StandIn implements Subject {
  private final String base =
      "jdbc:h2:mem:%s;MODE=Oracle;USER=APP;LOCK_TIMEOUT=30000".formatted(UUID.randomUUID());
  private final String url = base + ";SCHEMA=APP;SCHEMA_SEARCH_PATH=APP,PUBLIC";

  /** The database lasts as long as this connection. */
  private final Connection keeper;

  public StandIn() throws SQLException {
    keeper = new org.h2.Driver().connect(base, new Properties());
    Subject.execute(keeper, Resources.text(StandIn.class, "dictionary.sql"));
  }

  @Override
  public Target target() {
    return Target.ofUrl(StandInDialect.PREFIX + url);
  }

  @Override
  public Connection connect() throws SQLException {
    return new StandInDriver().connect(url, new Properties());
  }

  @Override
  public boolean has(Capability capability) {
    return capability != Capability.TRUNCATE && capability != Capability.SEAMLESS_DDL;
  }

  @Override
  public void close() {
    try {
      keeper.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}

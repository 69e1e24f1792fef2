package com.dbw.oracle.standin;

import com.dbw.config.DatabaseConfig;
import com.dbw.oracle.OracleDialect;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** The real Oracle dialect, with {@link StandInDriver} in place of Oracle's. */
public final class StandInDialect implements Dialect {
  /** Stands before H2's own URL, which the H2 dialect would take too. */
  static final String PREFIX = "stand-in:";

  private final Dialect oracle = new OracleDialect();

  @Override
  public String type() {
    return "stand-in";
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith(PREFIX);
  }

  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    return new Endpoint(
        StandInDriver.class.getName(),
        config.connectionString().substring(PREFIX.length()),
        Map.of(),
        "app@h2",
        "h2",
        "APP");
  }

  @Override
  public DatabaseException explain(SQLException error, String place) {
    int code =
        switch (error.getErrorCode()) {
          case 42102, 42103, 42104 -> 942;
          case 50200 -> 30006;
          default -> error.getErrorCode();
        };
    return oracle.explain(new SQLException(error.getMessage(), "72000", code, error), place);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    oracle.prepare(connection);
  }

  @Override
  public TriggerCapture triggers(Link link) {
    return oracle.triggers(link);
  }

  @Override
  public Replayer replayer(Link link) {
    return oracle.replayer(link);
  }
}

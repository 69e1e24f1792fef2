package com.dbw.oracle;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.config.DatabaseConfig;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.internal.connection.Connector;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.awaitility.Awaitility;

/** A new user on a real Oracle server, with only the privileges that the manual names. */
final class ServerSchema implements Subject {
  private final Connector admin;
  private final String user = "DBW_TEST_" + UUID.randomUUID().toString().substring(0, 8);
  private final DatabaseConfig config;

  ServerSchema() throws SQLException, ReflectiveOperationException {
    String url = System.getProperty("dbw.oracle.url");
    if (url == null && System.getProperty("dbw.oracle.image") != null) {
      // By name, since only the profile testcontainers compiles it.
      url = (String) Class.forName("com.dbw.oracle.ContainerServer").getMethod("url").invoke(null);
    }
    assumeTrue(url != null, "No Oracle server: use -Ddbw.oracle.url=... or -Ptestcontainers");
    admin = Connector.of(DatabaseConfig.ofUrl(url, null, null));
    String password = "P" + UUID.randomUUID().toString().replace("-", "").substring(0, 20);
    administer(
        "CREATE USER " + user + " IDENTIFIED BY " + password,
        "GRANT CREATE SESSION, CREATE TABLE, CREATE SEQUENCE, CREATE PROCEDURE, CREATE TRIGGER,"
            + " UNLIMITED TABLESPACE TO "
            + user);
    config =
        new DatabaseConfig(
            null, "oracle", null, null, admin.endpoint().url(), user, user, password, null);
  }

  private void administer(String... statements) throws SQLException {
    try (Connection connection = admin.open()) {
      Subject.execute(connection, statements);
    }
  }

  @Override
  public Target target() {
    return Target.of(config);
  }

  @Override
  public Connection connect() throws SQLException {
    return Connector.of(config).open();
  }

  @Override
  public boolean has(Capability capability) {
    return capability != Capability.TRUNCATE && capability != Capability.SEAMLESS_DDL;
  }

  /** A user cannot be dropped until the server has seen its last session end. */
  @Override
  public void close() {
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(SQLException.class)
        .untilAsserted(() -> administer("DROP USER " + user + " CASCADE"));
  }
}

package com.dbw.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.DbwException;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.postgres.internal.sandbox.ThrowawayPostgres;
import com.dbw.spi.Sandbox;
import java.net.URI;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("sets a system property")
class SandboxIT {
  private static final String EMBEDDED = "dbw.postgres.embedded";

  private final String embeddedBefore = System.getProperty(EMBEDDED, "false");

  @AfterEach
  void restoreProperty() {
    System.setProperty(EMBEDDED, embeddedBefore);
  }

  @ParameterizedTest(name = "embedded: {0}")
  @ValueSource(booleans = {false, true})
  void shopPlaysItsCheckoutAndAdmitsOnlyItsOwnRole(boolean embedded) throws SQLException {
    System.setProperty(EMBEDDED, Boolean.toString(embedded));
    try (Sandbox.Running shop =
        ServiceLoader.load(Sandbox.class).findFirst().orElseThrow().start()) {
      shop.scenes().forEach(scene -> scene.action().run());

      URI url = URI.create(shop.url());
      String jdbc = "jdbc:postgresql://" + url.getHost() + ":" + url.getPort() + url.getPath();
      try (Connection connection = DriverManager.getConnection(jdbc, url.getUserInfo(), "")) {
        assertThat(value(connection, "SELECT status || total FROM orders")).isEqualTo("paid28.50");
        assertThat(value(connection, "SELECT count(*) FROM cart_item")).isEqualTo("0");
        assertThat(value(connection, "SHOW is_superuser")).isEqualTo("off");
        assertThat(value(connection, "SHOW server_encoding")).isEqualTo("UTF8");
      }
      assertThatThrownBy(() -> DriverManager.getConnection(jdbc, "postgres", "wrong"))
          .hasMessageContaining("password authentication failed");
    }
  }

  @Test
  void serverSurvivesACrashAndLeavesNothingBehind() throws SQLException {
    ThrowawayPostgres server = ThrowawayPostgres.start(null, Map.of("cluster_name", "it's"));
    try (server) {
      try (Connection connection = server.connect("postgres");
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE TABLE kept AS SELECT current_setting('cluster_name') AS name");
      }
      server.crash();
      assertThatThrownBy(() -> server.connect("postgres")).hasMessageContaining("refused");
      server.restart();
      try (Connection connection = server.connect("postgres")) {
        assertThat(value(connection, "TABLE kept")).isEqualTo("it's");
      }
    }
    assertThat(server.dataDirectory().getParent()).doesNotExist();
    assertThatThrownBy(() -> server.connect("postgres")).hasMessageContaining("refused");
  }

  @Test
  void failedStartNamesItsCause(@TempDir Path empty) {
    assertThatThrownBy(() -> ThrowawayPostgres.start(empty, Map.of()))
        .isInstanceOf(DbwException.class)
        .hasMessageContaining("holds no PostgreSQL server");
    assertThatThrownBy(() -> ThrowawayPostgres.start(null, Map.of("no_such_setting", "1")))
        .isInstanceOf(DbwException.class)
        .hasMessageContaining("no_such_setting");
  }

  @Test
  void testDatabaseBelongsToAPlainRoleAndDumpsItsRows() {
    try (TestDatabase database = TestServer.shared().createDatabase()) {
      database.execute(
          "CREATE TABLE t (t int, note text); INSERT INTO t VALUES (2, NULL), (1, 'a b')",
          "CREATE SCHEMA dbw CREATE TABLE hidden ()");

      assertThat(database.query("SHOW is_superuser")).containsExactly("off");
      assertThat(database.query("TABLE t ORDER BY 1")).containsExactly("1|a b", "2|null");
      assertThat(database.dump()).isEqualTo(Map.of("public.t", List.of("(1,\"a b\")", "(2,)")));
    }
  }

  private static String value(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      assertThat(result.next()).isTrue();
      return result.getString(1);
    }
  }
}

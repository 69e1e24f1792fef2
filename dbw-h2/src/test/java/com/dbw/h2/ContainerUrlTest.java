package com.dbw.h2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.contract.Subject;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;
import org.junit.jupiter.api.Test;

/** {@code jdbc:tc:} URLs, with a stand-in for Testcontainers' driver, which needs Docker. */
public class ContainerUrlTest {
  private static final String URL = "jdbc:tc:engine:1.0:///shop";

  /** Like the real one, it has its own password, and its database ends with its connections. */
  public static final class ContainerDriver extends org.h2.Driver {
    @Override
    public boolean acceptsURL(String url) {
      return url.startsWith("jdbc:tc:");
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
      return acceptsURL(url)
          ? new org.h2.Driver().connect("jdbc:h2:mem:container;PASSWORD=test", new Properties())
          : null;
    }
  }

  @Test
  void connectsThroughItsDriverAndKeepsTheContainerUntilItCloses() throws Exception {
    assertThatThrownBy(() -> Watcher.open(URL, null, null))
        .hasMessageContaining("org.testcontainers");
    Driver driver = new ContainerDriver();
    DriverManager.registerDriver(driver);
    try {
      try (Watcher watcher = Watcher.open(URL, "any", "thing")) {
        try (Connection connection = watcher.connect()) {
          Subject.execute(connection, "create table t (n int)");
          Changes changes =
              watcher.capture(() -> Subject.execute(connection, "insert into t values (1)"));
          assertThat(changes.table("t").operations()).hasSize(1);
        }
      }
      try (Connection again = DriverManager.getConnection(URL)) {
        assertThatThrownBy(() -> Subject.execute(again, "table t"))
            .hasMessageContaining("not found");
      }
    } finally {
      DriverManager.deregisterDriver(driver);
    }
  }
}

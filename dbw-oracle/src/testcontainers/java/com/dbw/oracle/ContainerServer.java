package com.dbw.oracle;

import org.testcontainers.oracle.OracleContainer;

/** Oracle Free in Docker, started once. Testcontainers removes it when the JVM ends. */
public final class ContainerServer {
  private static final OracleContainer CONTAINER =
      new OracleContainer(System.getProperty("dbw.oracle.image"));

  private ContainerServer() {}

  /** Returns the URL of an account that may create users. */
  public static String url() {
    CONTAINER.start();
    // The container gives SYSTEM the password of its own user.
    return CONTAINER.getJdbcUrl().replace("@", "system/" + CONTAINER.getPassword() + "@");
  }
}

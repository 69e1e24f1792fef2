package com.dbw.it.support;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.testcontainers.postgresql.PostgreSQLContainer;

/** Runs the shared server in a container, which Testcontainers removes when the JVM ends. */
public final class ContainerProvider implements TestServer.Provider {
  @Override
  public TestServer start(Map<String, String> settings) {
    List<String> command = new ArrayList<>(List.of("postgres"));
    settings.forEach((name, value) -> command.addAll(List.of("-c", name + "=" + value)));
    PostgreSQLContainer container =
        new PostgreSQLContainer(System.getProperty("dbw.postgres.image", "postgres:18"))
            .withUsername("postgres")
            .withPassword(UUID.randomUUID().toString())
            .withCommand(command.toArray(String[]::new));
    container.start();
    return new TestServer(
        container.getHost(), container.getFirstMappedPort(), container.getPassword(), null);
  }
}

package com.dbw.example;

import com.dbw.postgres.internal.sandbox.ThrowawayPostgres;
import com.dbw.test.DbwExtension;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** The application on a real server, which ends with the JVM. */
@SpringBootTest(properties = {"logging.level.root=warn", "spring.main.banner-mode=off"})
abstract class ShopTestBase {
  private static final String BIN = System.getProperty("dbw.postgres.bin", "");
  private static final ThrowawayPostgres server =
      ThrowawayPostgres.start(BIN.isEmpty() ? null : Path.of(BIN), Map.of());

  @RegisterExtension
  static final DbwExtension db = DbwExtension.watchingSpring().ignore("version").undoAfterEach();

  @Autowired Shop shop;

  @DynamicPropertySource
  static void database(DynamicPropertyRegistry properties) {
    // Through the proxy, which here captures nothing, so that tests can count statements.
    properties.add("spring.datasource.driver-class-name", () -> "com.dbw.jdbc.DbwDriver");
    String url = "jdbc:dbw:tables=~*:postgresql://127.0.0.1:" + server.port() + "/postgres";
    properties.add("spring.datasource.url", () -> url);
    properties.add("spring.datasource.username", () -> "postgres");
    properties.add("spring.datasource.password", server::password);
    properties.add("spring.datasource.hikari.maximum-pool-size", () -> 3);
  }
}

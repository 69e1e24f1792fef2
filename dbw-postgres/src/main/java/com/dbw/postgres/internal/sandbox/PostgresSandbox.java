package com.dbw.postgres.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.DbwException;
import com.dbw.spi.Sandbox;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A small shop on a {@link ThrowawayPostgres}, and a scripted checkout in it. */
public final class PostgresSandbox implements Sandbox {

  /**
   * The demo prints a URL to try, and dbw never prints a password, so this role needs none. It is
   * no superuser, and can open only the sample database.
   */
  private static final String ACCESS = "host shop shop " + ThrowawayPostgres.HOST + "/32 trust";

  @Override
  public Running start() {
    Shop shop = new Shop(ThrowawayPostgres.start(null, Map.of("fsync", "off"), List.of(ACCESS)));
    try {
      shop.load();
      return shop;
    } catch (RuntimeException e) {
      shop.close();
      throw e;
    }
  }

  private record Shop(ThrowawayPostgres server) implements Running {

    void load() {
      try (Connection connection = server.connect("postgres");
          Statement statement = connection.createStatement()) {
        statement.execute("CREATE ROLE shop LOGIN");
        statement.execute("CREATE DATABASE shop OWNER shop");
      } catch (SQLException e) {
        throw new DbwException("Cannot create the sample shop: " + e.getMessage(), e);
      }
      play("shop.sql");
    }

    @Override
    public String url() {
      return "postgresql://shop@" + ThrowawayPostgres.HOST + ":" + server.port() + "/shop";
    }

    @Override
    public String exampleCommand() {
      // The embedded server brings no psql, and an installed one is often not on the PATH.
      Path psql = Programs.file(server.bin(), "psql");
      boolean usable = Files.isExecutable(psql) && !psql.toString().contains(" ");
      // Each line fits in 80 columns. Windows' shells agree on no way to continue one.
      String gap = usable && File.separatorChar == '/' ? " \\\n  " : " ";
      return (usable ? psql : "psql") + gap + url() + " -c \"UPDATE product SET price = 5\"";
    }

    @Override
    public List<Scene> scenes() {
      return List.of(
          scene("A customer puts coffee in the cart", "add-coffee.sql"),
          scene("They add a mug, then make it two", "add-mugs.sql"),
          scene("They choose express shipping, which is kept in a jsonb column", "shipping.sql"),
          scene("They check out: one transaction, four tables", "checkout.sql"),
          scene("The payment arrives", "payment.sql"));
    }

    @Override
    public void close() {
      server.close();
    }

    private Scene scene(String title, String script) {
      return new Scene(title, () -> play(script));
    }

    private void play(String script) {
      String url = server.jdbcUrl("shop") + "?user=shop&ApplicationName=checkout";
      try (InputStream sql = PostgresSandbox.class.getResourceAsStream(script);
          Connection connection = DriverManager.getConnection(url);
          Statement statement = connection.createStatement()) {
        statement.execute(new String(Objects.requireNonNull(sql).readAllBytes(), UTF_8));
      } catch (IOException | SQLException e) {
        throw new DbwException("Cannot run the demo's " + script + ": " + e.getMessage(), e);
      }
    }
  }
}

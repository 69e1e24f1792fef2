package com.dbw.test.docs;

import com.dbw.postgres.internal.sandbox.ThrowawayPostgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The application of the manual's examples, on a server that ends with the JVM. */
final class Shop {
  static final DataSource dataSource = start();
  static final Shop shop = new Shop();

  private Shop() {}

  void order(String customer, String sku, int quantity) {
    try (Connection connection = dataSource.getConnection()) {
      order(connection, customer, sku, quantity);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void order(Connection connection, String customer, String sku, int quantity) throws SQLException {
    try (PreparedStatement order =
        connection.prepareStatement(
            """
            update product set stock = stock - ? where sku = ?;
            insert into orders (customer, total) select ?, price * ? from product where sku = ?
            """)) {
      Object[] values = {quantity, sku, customer, quantity, sku};
      for (int i = 0; i < values.length; i++) {
        order.setObject(i + 1, values[i]);
      }
      order.execute();
    }
  }

  private static DataSource start() {
    String bin = System.getProperty("dbw.postgres.bin", "");
    ThrowawayPostgres server =
        ThrowawayPostgres.start(bin.isEmpty() ? null : Path.of(bin), Map.of());
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl("jdbc:postgresql://127.0.0.1:" + server.port() + "/postgres");
    source.setUser("postgres");
    source.setPassword(server.password());
    try (Connection connection = source.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(
          """
          create table product (sku text primary key, price numeric(8, 2), stock int);
          create table orders (id serial primary key, customer text, total numeric(10, 2),
                               placed_at timestamptz default now());
          insert into product values ('mug', 12.50, 10)
          """);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return source;
  }
}

package com.dbw.test.docs;

import static com.dbw.test.docs.Shop.dataSource;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.test.DbwExtension;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MigrationTest {
  @RegisterExtension static final DbwExtension db = DbwExtension.watching(dataSource);

  @BeforeAll
  static void createTable() throws SQLException {
    execute("create table item (id int primary key)");
  }

  @AfterAll
  static void dropTables() throws SQLException {
    execute("drop table if exists item, coupon");
  }

  @Test
  void aMigrationAddsAColumnAndASeededTable() throws SQLException {
    execute(
        """
        alter table item add vip boolean;
        create table coupon (code text primary key);
        insert into coupon values ('WELCOME')
        """);

    assertThat(db)
        .hasSchemaChange("item", "added column vip boolean")
        .hasSchemaChange("coupon", "created table")
        .hasInserted("coupon")
        .with("code", "WELCOME")
        .andNothingElse();
  }

  private static void execute(String sql) throws SQLException {
    try (Connection connection = dataSource.getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}

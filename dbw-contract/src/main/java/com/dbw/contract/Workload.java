package com.dbw.contract;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;

/** Random transactions on the table {@code item}. */
final class Workload {
  private Workload() {}

  /** Returns the number of row changes that were committed. */
  static int run(Subject db, Random random, int statements) throws SQLException {
    int committed = 0;
    int pending = 0;
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (int id = 1; id <= statements; id++) {
        // Some drivers' executeUpdate also counts the rows that triggers write.
        statement.execute(statement(random, id));
        pending += statement.getUpdateCount();
        int outcome = id == statements ? 0 : random.nextInt(8);
        if (outcome < 3) {
          connection.commit();
          committed += pending;
          pending = 0;
        } else if (outcome == 3) {
          connection.rollback();
          pending = 0;
        }
      }
    }
    return committed;
  }

  private static String statement(Random random, int id) {
    int low = random.nextInt(id);
    String some = " where id between %d and %d".formatted(low, low + random.nextInt(12));
    return switch (random.nextInt(8)) {
      case 0 -> "delete from item" + some;
      case 1 -> "update item set amount = coalesce(amount, 0) + 1" + some;
      case 2 -> "update item set name = null, amount = " + -id + some;
      case 3 -> "update item set id = %d where id = %d".formatted(id, low);
      default -> "insert into item values (%d, 'n%d', %d)".formatted(id, random.nextInt(5), id);
    };
  }
}

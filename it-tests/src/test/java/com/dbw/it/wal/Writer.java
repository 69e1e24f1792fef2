package com.dbw.it.wal;

import com.dbw.it.support.TestDatabase;
import java.io.IOException;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import org.postgresql.PGConnection;

/** One connection's random work on the tables of {@link #SCHEMA}. */
final class Writer implements Callable<Void> {
  static final String SCHEMA =
      """
      create table item (id int primary key, qty int, name text, price numeric, body text, doc jsonb, gone int)
        with (fillfactor = 80);
      create table log (at timestamptz, note text);
      create table twin (id int primary key, body text, n int);
      alter table twin replica identity full, alter body set storage external;
      create table part (id int, region int, note text, primary key (id, region)) partition by list (region);
      create table part_0 partition of part for values in (0);
      create table part_1 (note text, dropped int, region int not null, id int not null);
      alter table part_1 drop dropped;
      alter table part attach partition part_1 for values in (1);
      create function noise(size int) returns text language sql as
        $$ select string_agg(repeat(md5(random()::text), 1 + n % 3), '') from generate_series(1, size) n $$;
      """;

  private static final int IDS = 300;

  private final TestDatabase db;
  private final int seed;
  private final int transactions;
  private final Random random;

  Writer(TestDatabase db, int seed, int transactions) {
    this.db = db;
    this.seed = seed;
    this.transactions = transactions;
    this.random = new Random(seed);
  }

  @Override
  public Void call() throws SQLException, IOException {
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("set lock_timeout = 50");
      for (int n = 0; n < transactions; n++) {
        try {
          transact(connection, statement, "'w%d-%d'".formatted(seed, n));
        } catch (SQLException e) {
          if (!Set.of("55P03", "40P01", "40001", "23505").contains(e.getSQLState())) {
            throw e;
          }
          statement.execute("rollback");
        }
      }
    }
    return null;
  }

  private void transact(Connection connection, Statement statement, String name)
      throws SQLException, IOException {
    statement.execute("begin");
    for (int step = random.nextInt(6); step >= 0; step--) {
      switch (random.nextInt(12)) {
        case 0 -> statement.execute("savepoint s; %s; rollback to s".formatted(change()));
        case 1 ->
            statement.execute(
                "savepoint s; %s; savepoint t; %s; release s".formatted(change(), change()));
        case 2 ->
            connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn(
                    "copy log from stdin",
                    new StringReader(
                        "2020-01-01\tcopied\n\\N\tand more\n".repeat(1 + random.nextInt(40))));
        default -> statement.execute(change());
      }
    }
    switch (random.nextInt(10)) {
      case 0 -> statement.execute("rollback");
      case 1, 2 -> {
        statement.execute("prepare transaction " + name);
        statement.execute((random.nextInt(3) == 0 ? "rollback" : "commit") + " prepared " + name);
      }
      default -> statement.execute("commit");
    }
  }

  private String change() {
    int id = random.nextInt(IDS);
    int size = random.nextInt(4) == 0 ? random.nextInt(400) : random.nextInt(3);
    return switch (random.nextInt(14)) {
      case 0, 1, 2 ->
          ("insert into item (id, qty, name, price, body, doc) values (%d, 1, 'new', random()::numeric, noise(%d),"
                  + " jsonb_build_object('a', noise(%d))) on conflict (id) do update set qty = item.qty + 1")
              .formatted(id, size, size / 2);
      case 3 ->
          "insert into item (id) select generate_series(%d, %d) on conflict do nothing"
              .formatted(id, id + 9);
      case 4, 5 ->
          "update item set qty = qty + 1, name = nullif(left(md5(id::text), %d), '') where id between %d and %d"
              .formatted(size, id, id + 5);
      case 6 -> "update item set body = noise(%d) where id = %d".formatted(size, id);
      case 7 -> "delete from item where id between %d and %d".formatted(id, id + 3);
      case 8 -> "select from item where id between %d and %d for share".formatted(id, id + 9);
      case 9 ->
          "insert into twin values (%d, noise(%d), 0) on conflict (id) do update set n = twin.n + 1"
              .formatted(id % 20, size);
      case 10 -> "delete from twin where id = " + id % 40;
      case 11 ->
          "insert into part values (%d, %d, noise(%d)) on conflict do nothing"
              .formatted(id % 50, id % 2, size);
      case 12 ->
          "update part set note = 'changed', region = %d where id = %d"
              .formatted(size % 2, id % 50);
      default ->
          "delete from log where ctid in (select ctid from log limit 30 for update skip locked)";
    };
  }
}

package com.dbw.it.undo;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Tables with and without keys, cascades, cycles, deferred constraints, triggers, partitions and
 * generated columns; and statements for them, of which many fail.
 */
final class RandomSchema {
  private static final int TABLES = 4;
  private static final int IDS = 14;
  private static final List<String> ACTIONS =
      List.of("cascade", "cascade", "set null", "no action", "restrict");
  private static final List<String> TEXTS =
      List.of(
          "null",
          "''",
          "'NULL'",
          "'it''s'",
          "E'a\\\\b\\n'",
          "'(,\")'",
          "'żółć 😀'",
          "' $dbw$ '",
          "repeat('long', 900)");

  private final Random random;

  RandomSchema(Random random) {
    this.random = random;
  }

  List<String> definition() {
    List<String> sql = new ArrayList<>();
    sql.add(
        """
        create function bump() returns trigger language plpgsql as $$ begin new.n := new.n + 1; return new; end $$;
        create table journal (what text, id int);
        create function note() returns trigger language plpgsql as
          $$ begin insert into public.journal values (tg_op, coalesce(new.id, old.id)); return null; end $$
        """);
    List<Integer> parents = new ArrayList<>();
    for (int t = 0; t < TABLES; t++) {
      String key =
          pick(List.of("primary key", "primary key", "primary key", "primary key deferrable", ""));
      boolean partitioned = random.nextInt(5) == 0;
      String unique = partitioned ? "" : pick(List.of("", "unique", "unique deferrable"));
      String generated =
          pick(
              List.of(
                  "",
                  ", g int generated always as (n * 2) stored",
                  ", serial int generated always as identity"));
      sql.add(
          "create table t%d (id int %s, ref int, u int %s, n int default 0, s text, j jsonb, d numeric%s)%s"
              .formatted(t, key, unique, generated, partitioned ? " partition by hash (id)" : ""));
      for (int part = 0; partitioned && part < 2; part++) {
        sql.add(
            "create table t%d_%d partition of t%d for values with (modulus 2, remainder %d)"
                .formatted(t, part, t, part));
      }
      if (!partitioned && unique.isEmpty() && random.nextBoolean()) {
        sql.add(
            "create unique index on t%d %s"
                .formatted(t, pick(List.of("(abs(u))", "(u) where ref is not null"))));
      }
      if (key.equals("primary key") && !partitioned) {
        parents.add(t);
      }
      if (random.nextInt(3) == 0) {
        sql.add(
            "create trigger bump before update on t%d for each row execute function bump()"
                .formatted(t));
      }
      if (random.nextInt(4) == 0) {
        sql.add(
            "create trigger a_note after insert or delete on t%d for each row execute function note()"
                .formatted(t));
      }
    }
    for (int t = 0; t < TABLES && !parents.isEmpty(); t++) {
      sql.add(
          "alter table t%d add foreign key (ref) references t%d on delete %s on update %s %s"
              .formatted(
                  t,
                  pick(parents),
                  pick(ACTIONS),
                  pick(ACTIONS),
                  pick(List.of("", "", "deferrable initially deferred"))));
    }
    return sql;
  }

  /** Runs transactions, passing over each statement and each commit that a constraint rejects. */
  void work(Connection connection, int statements, boolean insertsOnly) throws SQLException {
    connection.setAutoCommit(false);
    try (Statement statement = connection.createStatement()) {
      for (int i = 1; i <= statements; i++) {
        Savepoint before = connection.setSavepoint();
        try {
          statement.execute(statement(insertsOnly ? 0 : random.nextInt(12)));
        } catch (SQLException e) {
          requireRejection(e);
          connection.rollback(before);
        }
        if (i == statements || random.nextInt(3) == 0) {
          try {
            connection.commit();
          } catch (SQLException e) {
            requireRejection(e);
          }
        }
      }
    }
  }

  private static void requireRejection(SQLException e) throws SQLException {
    if (!e.getSQLState().matches("23...|27000|40001|55006")) {
      throw e;
    }
  }

  private String statement(int kind) {
    String table = "t" + random.nextInt(TABLES);
    String some = " where id %% %d = %d".formatted(1 + random.nextInt(6), random.nextInt(2));
    int a = random.nextInt(IDS);
    int b = random.nextInt(IDS);
    return switch (kind) {
      case 0, 1, 2, 3 ->
          "insert into "
              + table
              + " (id, ref, u, s, j, d) values "
              + row()
              + (random.nextBoolean() ? "" : ", " + row());
      case 4 -> "delete from " + table + " where id in (%d, %d)".formatted(a, b);
      case 5 -> "update " + table + " set id = id + " + pick(List.of(1, -1, IDS)) + some;
      case 6 -> "update %s set u = %d - u where u in (%d, %d)".formatted(table, a + b, a, b);
      case 7 -> "update " + table + " set ref = " + a + some;
      case 8 ->
          "update %1$s set id = -99 where id = %2$d; update %1$s set id = %2$d where id = %3$d; update %1$s set id = %3$d where id = -99"
              .formatted(table, a, b);
      case 9 -> "update " + table + " set s = " + pick(TEXTS) + ", d = d * 1.0, j = 'null'" + some;
      case 10 ->
          a < 4
              ? "truncate " + table + pick(List.of("", " restart identity")) + " cascade"
              : statement(0);
      default -> "update " + table + " set n = n + 1";
    };
  }

  /**
   * Returns a schema change that leaves the rows as they are. The number makes its names unique.
   */
  String migration(int number) {
    return pick(List.of(
            "create index i%2$d on t%1$d (n)",
            "alter table t%1$d add constraint c%2$d check (n >= 0)",
            "alter table t%1$d alter s set default 'd%2$d'",
            "create table new%2$d as table t%1$d"))
        .formatted(random.nextInt(TABLES), number);
  }

  private String row() {
    return "(%d, %s, %s, %s, '{\"a\": [%d]}', 1.%d0)"
        .formatted(
            random.nextInt(IDS),
            sometimes(),
            sometimes(),
            pick(TEXTS),
            random.nextInt(2),
            random.nextInt(2));
  }

  private String sometimes() {
    return random.nextBoolean() ? "null" : String.valueOf(random.nextInt(IDS));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}

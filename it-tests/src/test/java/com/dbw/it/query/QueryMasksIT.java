package com.dbw.it.query;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Waiting;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How far a mask reaches in a query. Each case is the columns that still show, and the SQL. */
class QueryMasksIT extends DatabaseTest {
  private static final String[] SCHEMA = {
    "create table users (id int, pin varchar, note varchar)",
    "create table orders (id int, buyer int, total int)",
    "create view v as select id, pin as p, note from users",
    "create view vv as select p as q, id, upper(p) as u from v",
    "create view sales as select o.id, o.total, u.note from orders o join users u on u.id = o.buyer"
  };

  private static final String OF_A_COLUMN =
      """
      id note | select * from v
      id      | select * from vv
      id note | select * from users
      id      | select id, lower(pin) as l from users
      id      | select id, note as n from users union all select id, pin from users
      n       | select pin as p, count(*) as n from users where pin > '' group by pin
      n       | select count(*) filter (where note > '') as n from users where pin > '' having count(*) > 0
      n       | with x as (select pin from users) select count(*) as n from x having count(*) > 0
      n       | with x as (select note, count(*) as n from users group by note) select n + 1 as n from x
              | with x (a) as (select pin from users) select a || '' as b from x
              | select s.z || '' as z from (select p as z from v) s
      id      | select id, (select max(q) from vv) as m from users
      id note n | select u.*, 1 + id as n from users u
      id      | select id, note is distinct from pin as d from users
      id      | select id, /* from, it's */ 'a, ''b' || pin as x from users
              | select x || '' as y from (select /* a /* b */ it's */ pin as x, '' as e from users) s
      """;

  private static final String OF_A_TABLE =
      """
               | select * from v
               | select * from vv
      id total | select * from sales
      t        | select o.total * 2 as t, u.id + 1 as i from orders o join users u on u.id = o.buyer
      """;

  private interface Write {
    void run() throws SQLException;
  }

  @Test
  void aColumnsMaskReachesAllThatIsMadeFromIt() throws SQLException {
    db.execute(SCHEMA);
    db.execute(
        "create schema \"Far\"",
        "create view \"Far\".\"A b\" (i, w) as select id, q from vv",
        "create function pins() returns setof varchar language plpgsql as"
            + " $$ begin return query execute 'select pin from users'; end $$");
    check(
        db.target(),
        "users.pin",
        OF_A_COLUMN
            + """
            i  | table "Far"."A b"
            id | select id, to_jsonb(u) as j from users u
            id | select id, row(users.*)::text as j from public.users
            id | select id, E'\\'' || pin as x from users
               | select json_agg(x)::text as j from (table v) x having count(*) > 0
               | select b || '' as x from users as u (a, b)
               | select c from users, unnest(array[pin]) c
               | select * from pins()
               | select (jsonb_each_text(jsonb_build_object('a', pin))).* from users
               | select concat(pin, null::timestamp with time zone) as x from users
               | select s.note || '' as x from ((select note from users) union select p from v) s
               | select pins() as x
               | (select note from users) union (select p from v)
               | with recursive r (x) as (select p from v union select x from r) table r
               | values ((select max(p) from v))
            """,
        () -> db.execute(rows()));
  }

  @Test
  void aTablesMaskReachesThroughViewsPartitionsAndChildrenForAnyReader() throws SQLException {
    db.execute(SCHEMA);
    String role = db.createRole();
    db.execute(
        "create materialized view m as select * from v",
        "create table child (extra int) inherits (users)",
        "create table split (id int, pin text) partition by list (id)",
        "create table middle partition of split default partition by list (id)",
        "create table leaf partition of middle default",
        "create table base (id int)",
        "create table heir () inherits (base)",
        "grant select on v, vv, m, sales, child, leaf, base to " + role);
    check(
        target(Target.ofUrl(db.urlAs(role)), "split.*", "heir.*"),
        "users.*",
        """
                 | table vv
                 | table m
        id total | table sales
                 | select id, pin from child
                 | table leaf
                 | table base
        """,
        () ->
            db.execute(
                "insert into child values (1, 'hush', 'hush'); insert into orders values (1, 1, 5);"
                    + " insert into split values (1, 'hush'); insert into heir values (1);"
                    + " refresh materialized view m"));
  }

  @Test
  void masksReachAsFarWithoutADialect() throws SQLException {
    for (String mask : List.of("users.pin", "users.*")) {
      String url = "jdbc:h2:mem:" + db.name();
      try (Connection h2 = DriverManager.getConnection(url)) {
        Subject.execute(h2, SCHEMA);
        check(
            Target.ofUrl(url),
            mask,
            mask.endsWith("*") ? OF_A_TABLE : OF_A_COLUMN,
            () -> Subject.execute(h2, rows()));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4})
  void noRandomQueryShowsAMaskedValue(long seed) {
    RandomSelect random = new RandomSelect(seed);
    List<Query> queries =
        IntStream.range(0, 60).mapToObj(i -> new Query("q" + i, random.next(), List.of())).toList();
    db.execute(
        "create table users (pin text, note text)",
        "create table orders (item text)",
        "create table nothing as select");
    db.execute(random.definitions().toArray(String[]::new));
    String mask = seed % 2 == 0 ? "users.pin" : "users.*";
    try (Tap tap = Tap.on(target(db.target(), mask).withQueries(queries))) {
      db.execute("insert into users values ('hush', 'plain'); insert into orders values ('mug')");
      tap.until("every query", () -> shown(tap, queries).size() == queries.size());

      assertThat(tap.operations())
          .filteredOn(each -> each.row().toString().contains("hush"))
          .map(each -> sqlOf(each, queries) + " => " + each.row())
          .isEmpty();
      assertThat(tap.operations().toString()).contains("mug", "MASKED");
    }
  }

  @Test
  void aViewThatIsReplacedUnderTheSameNamesIsTracedAgain() {
    db.execute(SCHEMA);
    db.execute(rows());
    try (Tap tap = Tap.on(query(db.target(), "select id, note from v"))) {
      db.execute("create or replace view v as select id, pin as p, pin as note from users");

      assertThat(tap.awaitBrief(1)).containsExactly("update q 1|MASKED -> 1|MASKED_CHANGED");
    }
  }

  @Test
  void aFunctionsErrorShowsNoMaskedValue() {
    db.execute(SCHEMA);
    db.execute(rows());
    db.execute(
        "create function picky(t text) returns int language plpgsql as"
            + " $$ begin raise 'bad pin %', t; end $$");

    assertThatThrownBy(() -> Tap.on(query(db.target(), "select picky(pin) as id from users")))
        .hasMessageContaining("P0001")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @ParameterizedTest
  @ValueSource(strings = {"42501", "42P01", "55000", "08006", "57P01"})
  void anErrorShowsNoMaskedValueWhateverItsCode(String code) {
    db.execute(SCHEMA);
    db.execute(rows());
    db.execute(
        "create function picky(t text) returns int language plpgsql as"
            + " $$ begin raise 'bad pin %%', t using errcode = '%s'; end $$".formatted(code));

    assertThatThrownBy(() -> Tap.on(query(db.target(), "select picky(pin) as id from users")))
        .hasMessageContaining(code)
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @Test
  void anUnknownNameIsQuotedFromTheSqlButNotFromARow() {
    db.execute(SCHEMA);
    db.execute(rows());

    assertThatThrownBy(() -> Tap.on(query(db.target(), "select pin::regclass as id from users")))
        .hasMessageContaining("42P01")
        .hasMessageNotContaining("hush");
    assertThatThrownBy(() -> Tap.on(query(db.target(), "select id from usres")))
        .hasMessageContaining("relation \"usres\" does not exist");
  }

  @Test
  void sqlThatIsBuiltAtRunTimeIsMaskedByAnyMask() throws SQLException {
    db.execute(SCHEMA);
    db.execute(
        "create function first(t text) returns text language plpgsql as $$ declare r text; begin"
            + " execute format('select x::text from %I x', t) into r; return r; end $$");

    check(
        db.target(),
        "users.pin",
        """
        id | select id, first('us' || 'ers') as x from orders
        id | select id, query_to_xml('table us' || 'ers', true, false, '')::text as x from orders
        """,
        () -> db.execute(rows()));
  }

  @Test
  void aFunctionWhoseSourceCannotBeReadIsMaskedByAnyMask() throws SQLException {
    String url = "jdbc:h2:mem:" + db.name();
    try (Connection h2 = DriverManager.getConnection(url)) {
      Subject.execute(h2, SCHEMA);
      Subject.execute(h2, "create alias user_name for 'java.lang.System.lineSeparator'");

      check(
          Target.ofUrl(url),
          "users.pin",
          "id a | select id, abs(total) as a, user_name() as x from orders",
          () -> Subject.execute(h2, rows()));
    }
  }

  @Test
  void aMaskReachesThroughWideViewsOverSubqueries() throws SQLException {
    db.execute(SCHEMA);
    List<String> many = IntStream.range(0, 60).mapToObj(i -> "id as c" + i).toList();
    db.execute(
        "create view w0 as select pin, %s from users".formatted(String.join(", ", many)),
        "create view w1 as with s as (select * from w0) select * from s",
        "create view w2 as with s as (select * from w1) select * from s");

    check(db.target(), "pin", "| select * from w2", () -> db.execute(rows()));
  }

  @Test
  void theTraceGivesWayToAJobThatFillsAMaterializedView() throws Exception {
    db.execute(SCHEMA);
    db.execute("create materialized view kept as select id, pin from users");
    try (Connection job = db.connect()) {
      Subject.execute(job, "begin", "truncate users");
      var starting = Waiting.background(() -> Tap.on(query(db.target(), "select * from kept")));
      Set<String> attempts = new HashSet<>();
      Waiting.until(
          "a second attempt",
          () -> {
            attempts.addAll(
                db.query(
                    "select virtualtransaction from pg_locks l, pg_database d where not granted"
                        + " and d.oid = l.database and datname = current_database()"));
            return attempts.size() > 1;
          });
      Subject.execute(job, rows(), "refresh materialized view kept", "commit");

      try (Tap tap = starting.get()) {
        db.execute("update users set pin = 'hush2'", "refresh materialized view kept");
        assertThat(tap.await(1).get(0).row().get("pin").isMasked()).isTrue();
      }
    }
  }

  private static String rows() {
    return "insert into orders values (1, 1, 5); insert into users values (1, 'hush', 'plain')";
  }

  private static Target query(Target plain, String sql) {
    return target(plain, "pin").withQueries(List.of(new Query("q", sql, List.of("id"))));
  }

  private static Target target(Target plain, String... masks) {
    ColumnList all = plain.mask().and(new ColumnList(List.of(masks)));
    return new Target(
        null, plain.database(), plain.capture(), plain.tables(), plain.ignore(), all, null);
  }

  private static void check(Target plain, String mask, String cases, Write write)
      throws SQLException {
    Map<String, String> expected = new TreeMap<>();
    List<Query> queries = new ArrayList<>();
    for (String line : cases.lines().toList()) {
      String[] parts = line.split("\\| ", 2);
      expected.put(parts[1], parts[0].strip());
      queries.add(new Query("q" + queries.size(), parts[1], List.of()));
    }
    try (Tap tap = Tap.on(target(plain, mask).withQueries(queries))) {
      write.run();
      tap.until("every query", () -> shown(tap, queries).keySet().containsAll(expected.keySet()));

      assertThat(shown(tap, queries)).containsAllEntriesOf(expected);
      assertThat(tap.operations().toString()).doesNotContainIgnoringCase("hush");
    }
  }

  private static String sqlOf(Operation operation, List<Query> queries) {
    return queries.get(Integer.parseInt(operation.table().name().name().substring(1))).sql();
  }

  private static Map<String, String> shown(Tap tap, List<Query> queries) {
    Map<String, String> shown = new TreeMap<>();
    for (Operation operation : tap.operations()) {
      Row row = operation.row();
      List<String> clear =
          row.table().columnNames().stream().filter(name -> !row.get(name).isMasked()).toList();
      shown.put(sqlOf(operation, queries), String.join(" ", clear).toLowerCase(Locale.ROOT));
    }
    return shown;
  }
}

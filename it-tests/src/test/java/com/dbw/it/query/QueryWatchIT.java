package com.dbw.it.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.ForwardingOutput;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.QueryBaselines;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import com.dbw.feed.View;
import com.dbw.it.support.DatabaseTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Query watch inside the JVM, on PostgreSQL as a role that may only read, and on H2. */
class QueryWatchIT extends DatabaseTest {
  @TempDir Path dir;
  private Target reader;

  @BeforeEach
  void createReader() {
    String role = db.createRole();
    db.execute(
        "alter default privileges grant select on tables to " + role,
        "create table t (id int, v text)");
    reader = Target.ofUrl(db.urlAs(role));
  }

  private static Target query(Target target, String sql, String... key) {
    return target.withQueries(List.of(new Query("q", sql, List.of(key))));
  }

  /** Compares once with the lasting baseline. */
  private void once(Target target, String mask, Output output) {
    View view = View.ALL.and(ColumnList.NONE, new ColumnList(List.of(mask)));
    try (Session session =
        Session.builder(target).view(view).notices(notice -> {}).keepBaselines(dir).connect()) {
      session.start();
      session.read(new Selection.Nothing()).run(output);
    }
  }

  private List<String> once(Target target, String mask) {
    List<String> shown = new ArrayList<>();
    once(target, mask, operation -> shown.add(Tap.brief(operation)));
    return shown;
  }

  private List<String> once(Target target) {
    return once(target, "nothing*");
  }

  private Path baseline() throws IOException {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.filter(file -> file.toString().endsWith(".baseline")).findFirst().orElseThrow();
    }
  }

  @Test
  void nullIsAKeyAndIdIsTheDefault() {
    Target target = query(reader, "\uFEFFselect v, id as _id from t; -- all");
    db.execute("insert into t values (null, 'a'), (1, 'b')");
    assertThat(once(target)).isEmpty();
    db.execute("update t set v = null where id is null", "update t set id = 2 where id = 1");
    assertThat(once(target))
        .containsExactly("delete q b|1", "update q a|NULL -> NULL|NULL", "insert q b|2");
    db.execute("insert into t values (null, 'c')");
    assertThatThrownBy(() -> once(target)).hasMessageContaining("rows with the key {_id=NULL}");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void replayingTheChangesGivesTheResultDuplicatesCounted(long seed) {
    Random random = new Random(seed);
    Target target = query(reader, "select id, v from t order by md5(ctid::text)");
    List<String> replayed = new ArrayList<>();
    for (int round = 0; round < 8; round++) {
      List<String> before = List.copyOf(replayed);
      List<String> changes = once(target);
      for (String change : changes) {
        String row = change.substring("insert q ".length()).replace("NULL", "null");
        assertThat(change.startsWith("insert") ? replayed.add(row) : replayed.remove(row)).isTrue();
      }
      assertThat(replayed).containsExactlyInAnyOrderElementsOf(db.query("select id, v from t"));
      List<String> kept = new ArrayList<>(before);
      replayed.forEach(kept::remove);
      assertThat(changes).hasSize(2 * kept.size() + replayed.size() - before.size());
      db.execute(
          "insert into t select g %% %d, nullif(repeat('x', g %% 3), 'x') from generate_series(1, %d) g"
              .formatted(1 + random.nextInt(200), random.nextInt(700)),
          "delete from t where (id + length(ctid::text)) % 5 = " + random.nextInt(5));
    }
  }

  @Test
  void givesTheSameValuesAsTriggers() {
    db.execute(
        "create domain price as numeric(6, 2)",
        "create table v (id serial primary key, p price, ok bool, at timestamptz, i interval,"
            + " b bytea, f float8, j json, a int[], c char(3), m money, bits bit(2))",
        "alter database " + db.name() + " set intervalstyle = iso_8601",
        "alter database " + db.name() + " set bytea_output = escape");
    try (Tap triggers = Tap.on(db.target());
        Tap query = Tap.on(query(reader, "select * from v", "id"))) {
      db.execute(
          "insert into v values (1, 1.5, true, '2020-01-02 03:04+05', '1 day', 'a', 1e100,"
              + " '{\"ż\": null}', '[0:1]={1,NULL}', 'a', 3, '10')");
      assertThat(query.await(1).get(0).after().values())
          .isEqualTo(triggers.await(1).get(0).after().values());
      assertThat(query.operations().get(0).table().columns())
          .usingRecursiveFieldByFieldElementComparatorIgnoringFields("id") // a result has none
          .isEqualTo(triggers.operations().get(0).table().columns());
    }
  }

  @Test
  void anOutputThatFailsLosesNoChange() {
    Target target = query(reader, "select * from t", "id");
    once(target);
    db.execute("insert into t values (1, 'a')");
    Output closedPipe =
        new ForwardingOutput(operation -> {}) {
          private boolean hasText;

          @Override
          public void operation(Operation operation) {
            hasText = true;
          }

          @Override
          public void flush() {
            if (hasText) {
              throw new IllegalStateException("Broken pipe");
            }
          }
        };
    assertThatThrownBy(() -> once(target, "nothing*", closedPipe)).hasMessage("Broken pipe");
    assertThat(once(target)).containsExactly("insert q 1|a");
    assertThat(once(target)).isEmpty();
  }

  @Test
  void aBaselineIsPrivateAndHoldsNoMaskedValueEvenUnderAnAlias() throws IOException {
    Target target = query(reader, "select id, v as alias from t", "id");
    db.execute("insert into t values (1, 'hush'), (2, 'hush')");
    once(target);
    assertThat(new String(Files.readAllBytes(baseline()), UTF_8)).contains("hush");
    assertThat(once(target, "public.t.v")).isEmpty();
    assertThat(new String(Files.readAllBytes(baseline()), UTF_8)).doesNotContain("hush");
    db.execute("update t set v = null where id = 2");
    assertThat(once(target)).containsExactly("update q 2|MASKED -> 2|MASKED_CHANGED");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(baseline())))
        .isEqualTo("rw-------");
  }

  @Test
  void aDamagedBaselineOrAnotherQueryIsRefusedAndNothingIsLost() throws IOException {
    Target target = query(reader, "select * from t");
    once(target);
    db.execute("insert into t values (1, 'a')");
    byte[] sound = Files.readAllBytes(baseline());
    for (int at = 0; at < sound.length; at += 11) {
      byte[] flipped = sound.clone();
      flipped[at] ^= 0x55;
      Files.write(baseline(), at % 2 == 0 ? flipped : Arrays.copyOf(sound, at));
      assertThatThrownBy(() -> new QueryBaselines(dir, target).query("q"))
          .hasMessageContaining("Cannot read the baseline");
    }
    Files.write(baseline(), sound);
    assertThatThrownBy(() -> once(query(reader, "select id from t")))
        .hasMessageContaining("--drop");
    assertThat(once(target)).containsExactly("insert q 1|a");
  }

  @Test
  void opensABaselineOfFormatOne() throws IOException {
    String ofRowsOneAndTwoWithMaskedV =
        """
        ZGJ3IGJhc2VsaW5lAAAAAQAAAAMAAAABcQAAAA9zZWxlY3QgKiBmcm9tIHQAAAAbMjAyNy0wMS0wMlQwODo0Nzoy
        Ni45NTAwMzFaAAAAAQAAAAJpZAAAAAIAAAADAAAAAmlkAAAAB2ludGVnZXIAAAAGTlVNQkVSAAAAAwAAAAF2AAAA
        BHRleHQAAAAEVEVYVAAAAAEAAAABMAAAAAEAAAABdgAAACC6VfFR5U+stK/jLbl6nUbA4GeYOqyhCgH6fXN24eTg
        zwAAAAIAAAAZAAAAATEAAAAQiZx1+o2mIOChxEoRkZnwHgAAABkAAAABMgAAABB2VSFqrfPVaRpZk6k4GmRBHjVb
        Gw==
        """;
    Target target = query(reader, "select * from t", "id");
    once(target);
    Files.write(baseline(), Base64.getMimeDecoder().decode(ofRowsOneAndTwoWithMaskedV));
    db.execute("insert into t values (1, 'b'), (2, null)");
    assertThat(once(target)).containsExactly("update q 1|MASKED -> 1|MASKED_CHANGED");
  }

  @Test
  void anErrorShowsNoMaskedValue() {
    db.execute("insert into t values (1, 'hush')");
    assertThatThrownBy(() -> once(query(reader, "select v::int from t"), "v"))
        .hasMessageContaining("22P02")
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @Test
  void outlastsAMigrationAndADroppedDatabase() {
    db.execute("insert into t values (1, 'a'), (2, 'b')");
    try (Tap tap = Tap.on(query(db.target(), "select * from t", "id"))) {
      db.execute(
          "begin; alter table t add n int default 7; update t set v = 'c' where id = 2; commit");
      tap.awaitNotice("columns of query 'q' have changed");
      assertThat(tap.awaitBrief(1)).containsExactly("update q 2|b|UNKNOWN -> 2|c|7");
      db.server().execute("drop database " + db.name());
      db.server().execute("create database " + db.name() + " owner " + db.owner());
      db.execute("create table t as select 1 as id, 'a' as v, 7 as n");
      assertThat(tap.awaitBrief(2)).element(1).isEqualTo("delete q 2|c|7");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "delete from t returning id",
        "with gone as (delete from t returning id) select * from gone",
        "select id into u from t",
        "/* select */ drop table t",
        "select ';'; commit; delete from t"
      })
  void neverWrites(String sql) {
    db.execute("insert into t values (1, 'a')");
    assertThatThrownBy(() -> once(query(db.target(), sql)))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("SELECT");
    assertThat(db.query("select id from t")).containsExactly("1");
  }

  @Test
  void watchesADatabaseWithoutADialect() throws SQLException {
    String url = "jdbc:h2:mem:" + db.name();
    try (Connection h2 = DriverManager.getConnection(url)) {
      Subject.execute(
          h2,
          "create table v (_id int, ok boolean, b varbinary, at timestamp with time zone,"
              + " j json, a int array, u uuid)",
          "create user reader password 'hush'",
          "grant select on v to reader");
      try (Tap tap =
          Tap.on(query(Target.ofUrl(url + ";USER=reader;PASSWORD=hush"), "select * from v"))) {
        Subject.execute(
            h2,
            "insert into v values (1, true, X'0a', '2020-01-02 03:04:00+05', json '{\"a\":1}',"
                + " array[1, 2], '00000000-0000-0000-0000-000000000001')");
        assertThat(tap.awaitBrief(1))
            .containsExactly(
                "insert q 1|t|\\x0a|2020-01-01 22:04:00+00|{\"a\":1}|[1, 2]"
                    + "|00000000-0000-0000-0000-000000000001");
        Subject.execute(h2, "update v set a = array[1, 3]");
        assertThat(tap.await(2).get(1).changed()).containsExactly("A");
      }
      once(query(Target.ofUrl(url), "select _id from old table (delete from v)"));
      assertThat(h2.createStatement().executeQuery("select * from v").next()).isTrue();
      assertThatThrownBy(() -> once(query(Target.ofUrl(url), "drop table v")))
          .isInstanceOf(UsageException.class);
      Target wrong = query(Target.ofUrl(url + ";USER=reader;PASSWORD=hushed"), "select 1");
      assertThatThrownBy(() -> once(wrong))
          .hasMessageContaining("Cannot log in")
          .hasMessageNotContaining("hushed");
    }
  }
}

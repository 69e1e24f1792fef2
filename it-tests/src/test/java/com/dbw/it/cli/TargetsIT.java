package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import com.dbw.it.support.Traces;
import com.dbw.it.support.Waiting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Choosing what to watch: configs, the chooser, the cache, the register, status and purge. */
class TargetsIT extends CliTest {

  @BeforeEach
  void createTables() {
    db.execute(
        "create table film (id int primary key)",
        "create table actor (id int primary key)",
        "create schema billing",
        "create table billing.invoice (id int)",
        "create table billing.log (id int)");
  }

  @Test
  void aTableThatLeavesTheListLosesItsTriggersUnlessAnotherConfigHasIt() throws Exception {
    install("-c", config("mine.yml", db, "tables: [film, actor, billing.*, ~billing.log]"));
    install("-c", config("theirs.yml", db, "tables: [film]"));
    assertThat(Traces.triggered(db)).containsExactly("actor", "billing.invoice", "film");
    config("mine.yml", db, "tables: [billing.invoice]");

    install("-c", "mine.yml", "-t", "invoice");
    dbw("status", "-c", "mine.yml").succeeded();
    assertThat(Traces.triggered(db)).hasSize(3);

    assertThat(dbw("-c", "mine.yml", "-l0", "-o").succeeded().err())
        .contains("Removed the triggers from public.actor, which");
    assertThat(Traces.triggered(db)).containsExactly("billing.invoice", "film");

    db.execute("insert into film values (1)", "insert into billing.invoice values (1)");
    assertThat(Json.field(history("-c", "mine.yml"), "table")).containsExactly("invoice");
    assertThat(Json.field(history("-c", "theirs.yml"), "table")).containsExactly("film");
  }

  @Test
  void aUrlWithTablesWatchesOnlyThoseAndRemovesNothing() {
    install(db.url(), "-t", "film");
    install(db.url(), "-t", "log");

    assertThat(Traces.triggered(db)).containsExactly("billing.log", "film");
  }

  @Test
  void anUnchangedStartSkipsThePlanUntilTheDatabaseOrTheCacheChanges() throws Exception {
    String config = config("a.yml", db, "");
    assertThat(loadsJooq(config)).isTrue();
    assertThat(loadsJooq(config)).isFalse();
    assertThat(Files.readString(dir.resolve("dbw.cache"))).doesNotContain(db.password());

    db.execute("create table later (id int)");
    assertThat(loadsJooq(config)).isTrue();
    assertThat(Traces.triggered(db)).containsExactly("actor", "film", "later");
    assertThat(loadsJooq(config)).isFalse();

    dbw("-c", config, "-C").succeeded();
    assertThat(loadsJooq(config)).isTrue();

    Files.write(dir.resolve("dbw.cache"), new byte[] {(byte) 0xac, (byte) 0xed, 0, 5, '\\', 'u'});
    assertThat(loadsJooq(config)).isTrue();
    assertThat(loadsJooq(config)).isFalse();
  }

  @Test
  void theChooserListsTheFolderAndAsksAgainAfterABadAnswer() throws Exception {
    config("a.yml", db, "tables: [actor]");
    config("b.yaml", db, "tables: [film]");
    try (DbwProcess dbw = DbwProcess.start(dir, "-l0", "-o")) {
      dbw.type("3\n 2 \r\n");

      assertThat(dbw.awaitExit().succeeded().err())
          .contains("1. a.yml", "2. b.yaml", "from 1 to 2");
    }
    assertThat(Traces.triggered(db)).containsExactly("film");
    assertThat(dbw().status()).isEqualTo(2);
  }

  @Test
  void withoutATargetTheEnvironmentNamesTheDatabase() throws Exception {
    Files.writeString(dir.resolve("docker-compose.yml"), "services:\n  database:\n    image: x\n");
    Map<String, String> libpq =
        Map.of(
            "PGHOST", db.server().host(),
            "PGPORT", String.valueOf(db.port()),
            "PGUSER", db.owner(),
            "PGPASSWORD", db.password(),
            "PGDATABASE", db.name());
    assertThat(DbwProcess.run(dir, libpq, "status").succeeded().err()).contains("from PGHOST,");

    Files.writeString(dir.resolve(".env"), "DATABASE_URL=" + db.url().replace(":/", "+psycopg:/"));
    assertThat(DbwProcess.run(dir, Map.of("PGHOST", "/absent"), "status").succeeded().err())
        .contains("from DATABASE_URL in .env");

    assertFails(
        DbwProcess.run(dir, Map.of("DATABASE_URL", "shop"), "status"), 2, "DATABASE_URL is not");
  }

  @Test
  void aLiveWatchWaitsForADatabaseAndItsTables() throws Exception {
    db.server().execute("drop database " + db.name());
    String target =
        "host=%s port=%d dbname=%s user=%s password=%s"
            .formatted(db.server().host(), db.port(), db.name(), db.owner(), db.password());
    try (DbwProcess dbw = DbwProcess.start(dir, target, "-t", "late", "--format", "json")) {
      dbw.awaitErr("keeps trying");
      db.server().execute("create database %s owner %s".formatted(db.name(), db.owner()));
      db.execute("create table late (id int primary key)");
      Waiting.until("triggers", () -> !Traces.triggered(db).isEmpty());
      dbw.awaitErr("Watching");
      db.execute("insert into late values (4711)");

      dbw.awaitOut("4711");
    }
  }

  @Test
  void aPasswordComesFromTheEnvironmentOrFromPgpass() throws Exception {
    String url = db.url().replace(":" + db.password(), "");
    Path pgpass =
        Files.writeString(
            dir.resolve("pgpass"), "*:*:*:" + db.owner() + ":" + db.password() + "\n");
    config("a.yml", db, "");
    Files.writeString(
        dir.resolve("a.yml"),
        Files.readString(dir.resolve("a.yml")).replace(db.password(), "${SECRET}"));

    DbwProcess.run(dir, Map.of("PGPASSWORD", db.password()), "status", url).succeeded();
    DbwProcess.run(dir, Map.of("PGPASSFILE", pgpass.toString()), "status", url).succeeded();
    Files.copy(pgpass, dir.resolve(".pgpass"));
    DbwProcess.run(dir, Map.of("HOME", dir.toString()), "status", url).succeeded();
    DbwProcess.run(dir, Map.of("SECRET", db.password()), "status", "-c", "a.yml").succeeded();
    dbw("status", db.jdbcUrl() + "?user=" + db.owner() + "&password=" + db.password()).succeeded();
    assertFails(dbw("status", url), 1, "password", "PGPASSWORD");
  }

  @Test
  void statusTellsWhatIsWatchedAndChangesNothing() throws Exception {
    assertThat(dbw("status", db.url()).succeeded().out())
        .contains("not installed", "Not watched", "public.film");
    assertThat(Traces.all(db)).isEmpty();
    dbw("mark", "-c", config("a.yml", db, "tables: [film, actor]"), "start").succeeded();
    db.execute("insert into film values (1), (2)", "alter table actor disable trigger user");

    assertThat(dbw("status", db.url()).succeeded().out())
        .contains("Stored operations: 2", "Mark 'start': after No. 0")
        .containsPattern("Watched by .*a.yml:\n    public.film\n")
        .containsPattern("disabled.*\n    public.actor\n")
        .contains("Not watched:\n    billing.invoice, billing.log\n");
    assertThat(db.query("select last_no from dbw.dbw_state")).containsExactly("0");
  }

  @Test
  void purgeAsksAndThenRemovesEverythingAlsoOfTheOriginalDbw() {
    db.execute(
        "create table dbw_audit (id serial primary key, table_name text, old_state text, new_state text)",
        "create function dbw_audit_func() returns trigger language plpgsql as 'begin return new; end'",
        "create trigger dbw_1a2b after insert on film for each row execute function dbw_audit_func()",
        "create table split (id int) partition by list (id)",
        "create table split1 partition of split default");
    install(db.url());

    assertThat(dbw(db.url(), "-p").status()).isEqualTo(1);
    assertThat(Traces.triggered(db)).hasSize(5);
    try (DbwProcess dbw = DbwProcess.start(dir, db.url(), "-p")) {
      dbw.type("y\n");
      dbw.awaitExit().succeeded();
    }

    assertThat(Traces.all(db)).isEmpty();
    dbw(db.url(), "-p", "-y").succeeded();
  }

  private boolean loadsJooq(String config) {
    try (DbwProcess dbw =
        DbwProcess.start(dir, Map.of(), List.of("-verbose:class"), "-c", config, "-l3", "-o")) {
      Result result = dbw.awaitExit().succeeded();
      return result.out().contains(".jooq.");
    }
  }
}

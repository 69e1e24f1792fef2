package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.Programs;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where the catalog moves or cannot be read, nothing is misstated or passed over in silence. */
@Tag("contract")
class WalCatalogIT {
  @AutoClose private static final TestServer SERVER = TestServer.start(Mined.DEFAULTS);

  @AutoClose private final TestDatabase db = SERVER.createDatabase();
  @TempDir private Path dir;

  @Test
  void aTruncateWhoseCatalogPageIsEarlierIsAGap() throws IOException {
    // Several are rewritten, so that no order of their OIDs hides a row that is taken for an
    // insert.
    String each = "do $$ begin for n in 1 .. 12 loop execute format('%s', n); end loop; end $$";
    db.execute("create table t (id int)", each.formatted("create table u%s as select 1 as id"));
    String segment = Mined.switchSegment(db);
    db.execute("truncate t", each.formatted("alter table u%s alter id type bigint"));
    Path dictionary = Mined.saveDictionary(db, dir.resolve("dict"));

    Mined mined = Mined.offline(Mined.copy(db, segment, dir.resolve("wal")), dictionary);

    assertThat(mined.lines()).isEmpty();
    assertThat(mined.gaps()).singleElement().asString().contains("may have truncated public.t");
  }

  @Test
  void itIsFollowedThroughOneVacuumFullButNotThroughTwo() {
    db.execute("create table t (a text, b text)");
    long first = Mined.nextId(db);
    db.execute("insert into t values ('a', 'b')", "alter table t rename a to c", "truncate t");
    db.executeAsSuperuser("reindex table pg_class", "vacuum full pg_class, pg_attribute");

    Mined once = Mined.online(db, first);

    assertThat(once.lines())
        .containsExactly("INSERT t null -> {a=a, b=b}", "TRUNCATE t null -> null");
    assertThat(once.notices()).isEmpty();

    db.execute("alter table t rename c to d", "truncate t");
    db.executeAsSuperuser("vacuum full pg_class, pg_attribute");
    db.execute("insert into t values ('d', 'b')");

    Mined twice = Mined.online(db, first);

    assertThat(twice.lines())
        .containsExactly(
            "INSERT t null -> {a=UNKNOWN, b=UNKNOWN}",
            "TRUNCATE t null -> null",
            "INSERT t null -> {d=d, b=b}");
    assertThat(twice.gaps()).anyMatch(gap -> gap.contains("may have truncated public.t"));
  }

  @Test
  void namesAreNotGuessedAcrossADatabasesMove() {
    SERVER.execute(
        "set allow_in_place_tablespaces = on",
        "create tablespace one location ''",
        "create tablespace two location ''");
    db.executeAsSuperuser("create table t (a text, b text) tablespace one");
    long first = Mined.nextId(db);
    db.executeAsSuperuser(
        "insert into t values ('a', 'b')",
        "alter table t rename a to c; alter table t rename b to a");
    SERVER.execute("alter database %s set tablespace two".formatted(db.name()));

    assertThat(Mined.online(db, first).lines())
        .containsExactly("INSERT t null -> {c=UNKNOWN, a=UNKNOWN}");
  }

  @Test
  void aDatabaseThatWasMadeInTheWalHasNoGap() {
    db.execute("create table t (id int); insert into t values (1)");
    long first = Mined.nextId(db);
    SERVER.execute("create database clone template " + db.name());
    String url = db.superuserUrl().replace(db.name(), "clone");
    Programs.run(SERVER, "psql", url, "-Xc", "update t set id = 2").succeeded();

    Mined mined = Mined.online(url, first);

    assertThat(mined.lines()).containsExactly("UPDATE t {id=1} -> {id=2}");
    assertThat(mined.notices()).isEmpty();
  }

  @Test
  void aDefaultIsNotShownUnderALaterLabel() {
    db.execute(
        "create type mood as enum ('sad'); create table t (n int); insert into t values (1)",
        "alter table t add m mood default 'sad'");
    long first = Mined.nextId(db);
    db.execute("update t set n = 2", "alter type mood rename value 'sad' to 'low'");

    assertThat(Mined.online(db, first).lines())
        .containsExactly("UPDATE t {n=1, m=sad} -> {n=2, m=sad}");
  }

  @Test
  void anEarlierTimeAtTheMinimalLevelIsAGap() {
    SERVER.execute("alter system set wal_level = minimal", "alter system set max_wal_senders = 0");
    SERVER.restart();
    long first = Mined.nextId(db);
    db.execute("create table t as select 1 as n");
    SERVER.execute("alter system reset all");
    SERVER.restart();
    long later = Mined.nextId(db);
    db.execute("insert into t values (2)");

    assertThat(Mined.online(db, first).gaps())
        .singleElement()
        .asString()
        .contains("wal_level=minimal");
    assertThat(Mined.online(db, later).gaps()).isEmpty();
  }
}

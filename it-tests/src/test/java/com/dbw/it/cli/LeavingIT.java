package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Traces;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The command, given a URL, leaves nothing in the database. */
class LeavingIT extends CliTest {

  @Test
  void aLookInstallsNothingAndAKilledWatchIsTidiedUp() {
    db.execute("create table t (id int primary key, v int)", "insert into t values (1, 5)");
    List<String> before = dump();

    assertThat(dbw(db.url(), "-l", "5m", "-o").succeeded().err())
        .contains("Nothing was recorded", "dbw wal ", " --from 5m")
        .doesNotContain(db.password());
    assertThat(Traces.all(db)).isEmpty();

    try (DbwProcess watch = watch(db.url())) {
      watch.kill();
    }
    db.execute("update t set v = 0");
    assertThat(history(db.url())).contains("\"update\"");
    assertThat(Traces.all(db)).isEmpty();

    dbw("undo", db.url(), "--apply").succeeded();
    assertThat(dump()).isEqualTo(before);
    assertThat(dbw("status", db.url()).succeeded().err()).contains("No. 1 to 2");
  }

  @Test
  void theAdviceOfShowMakesItWorkAndItNamesTheTablesThatItLeavesOut() {
    db.execute("create table t (v int)", "create table heir () inherits (t)");
    db.execute("insert into heir values (1)");
    assertThat(dbw("show", db.url(), "t", "--at", "start").err()).contains("(dbw mark ", " start)");

    dbw("mark", db.url(), "start").succeeded();

    assertThat(dbw("show", db.url(), "t", "--at", "start").succeeded().err())
        .contains("only the rows of public.t itself", "public.heir.");
  }

  /** Without the lines in which pg_dump writes a random key. */
  private List<String> dump() {
    return Programs.run(db.server(), "pg_dump", db.url())
        .succeeded()
        .output()
        .lines()
        .filter(line -> !line.matches("\\\\(un)?restrict .*"))
        .toList();
  }
}

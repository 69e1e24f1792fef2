package com.dbw.it.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.contract.Subject;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.it.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The SQLite example's jar, added to the built dbw.jar in both ways. */
class PlugInIT extends CliTest {
  private static final Path PLUG_IN =
      DbwProcess.jar().resolve("../../../examples/dbw-sqlite/target/dbw-sqlite.jar").normalize();

  @AutoClose private Connection sqlite;

  @BeforeEach
  void createFile() throws SQLException {
    sqlite = DriverManager.getConnection("jdbc:sqlite:" + dir.resolve("notes.db"));
    Subject.execute(sqlite, "create table note (id integer primary key, body text)");
  }

  private String config(String more) throws IOException {
    Files.writeString(
        dir.resolve("notes.yml"),
        "database:\n  type: sqlite\n  connectionString: jdbc:sqlite:notes.db\n" + more);
    return "notes.yml";
  }

  @Test
  void worksOnTheClassPathAndTakesItsTriggersAlong() throws Exception {
    try (DbwProcess dbw =
        DbwProcess.startWith(PLUG_IN, dir, "jdbc:sqlite:notes.db", "-q", "--format", "json")) {
      dbw.awaitErr("Ctrl-C stops");
      Subject.execute(sqlite, "insert into note values (1, 'żółć')", "delete from note");

      assertThat(dbw.awaitLines(2).get(0)).contains("\"after\":{\"id\":1,\"body\":\"żółć\"}");
      assertThat(dbw.interrupt().err()).containsOnlyOnce("gives no statement text");
    }
    assertThat(count("sqlite_master where type = 'trigger'")).isZero();
    assertThat(count("dbw_log")).isEqualTo(2);
  }

  @Test
  void worksInDriverPathBesideAnotherKindOfDatabase() throws Exception {
    db.execute("create table film (id int primary key)");
    String configs = config("  driverPath: " + PLUG_IN) + "," + config("films.yml", db, "");
    try (DbwProcess dbw = watch("-c", configs, "--format", "json")) {
      Subject.execute(sqlite, "insert into note values (1, 'a')");
      dbw.awaitLines(1);
      db.execute("insert into film values (1)");
      dbw.awaitLines(2);

      assertThat(Json.field(dbw.out(), "table")).containsExactly("note", "film");
    }
  }

  @Test
  void printsAnUndoScriptWithItsGuards() throws Exception {
    String config = config("  driverPath: " + PLUG_IN);
    install("-c", config, "--keep");
    Subject.execute(sqlite, "insert into note values (1, 'it''s' || char(10))");
    Result printed = dbw("undo", "-c", config).succeeded();
    // The first line is a command of the sqlite3 shell. Here an error ends the script anyway.
    String script = printed.out().replace(".bail on", "");

    sqlite.createStatement().executeUpdate(script);
    assertThat(count("note")).isZero();

    assertThatThrownBy(() -> sqlite.createStatement().executeUpdate(script))
        .hasMessageContaining("No. 1, note id=1: the row has changed since");
  }

  @Test
  void anUnknownTypeListsTheInstalledOnes() throws Exception {
    assertFails(
        dbw("-c", config("")), 2, "'sqlite'", "Installed: oracle, postgresql", "driverPath");
  }

  private int count(String from) throws SQLException {
    try (ResultSet result = sqlite.createStatement().executeQuery("select count(*) from " + from)) {
      result.next();
      return result.getInt(1);
    }
  }
}

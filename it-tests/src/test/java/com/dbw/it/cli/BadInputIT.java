package com.dbw.it.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Traces;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Each fault gets one line with the remedy, the right status, and leaves the database as it was.
 */
class BadInputIT extends CliTest {

  @BeforeEach
  void createTables() {
    db.execute("create table film (id int primary key)", "create view cheap as select * from film");
  }

  @AfterEach
  void nothingHasChanged() {
    assertThat(Traces.all(db)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -l 3x | 30s, 5m
          -o | needs a selection
          --formt json | '--format'
          --format xml | text, line, json
          -w 0 | 1 or more
          -l 1 --since 2 | do not go together
          --no 5..2 | 17..23
          --since 2027-13-45 | a time such as
          --since nowhere | no mark 'nowhere'
          --row 5 | id=5
          -D x | a count
          -t flim | 'film'
          -t cheap | is a view
          -l | needs a value
          34 | --no 34
          localhost:5432/shop | starts with its scheme
          postgresql:/app@localhost/shop | lacks the //
          --apply | This command has no --apply
          """)
  void aBadFlag(String flags, String remedy) {
    assertFails(dbw(with(new String[] {db.url()}, flags.split(" ", -1))), 2, remedy);
  }

  @Test
  void aCommandWithoutItsDashes() {
    assertFails(dbw("run", db.url(), "psql", "-X"), 2, "after --");
  }

  @Test
  void aBadConfig() throws Exception {
    assertFails(
        dbw("-c", config("a.yml", db, "tabels: [film]")), 2, "a.yml:8", "'tabels'", "'tables'");
    assertFails(
        dbw("-c", config("a.yml", db, "tables:\n  - film\n  - flim")),
        2,
        "a.yml:10",
        "'flim'",
        "'film'");
    assertFails(dbw("-c", config("a.yml", db, "tables: [cheap]")), 2, "a.yml:8", "is a view");
    assertFails(dbw("-c", "nowhere.yml"), 2, "no such file");
    assertFails(dbw("-R", "-c", "a.yml"), 2, "do not go together");
  }

  @Test
  void aFaultInTheSecondConfigLeavesTheFirstDatabaseAlone() throws Exception {
    try (TestDatabase other = db.server().createDatabase()) {
      String configs = config("a.yml", db, "") + "," + config("b.yml", other, "tables: [film]");

      assertFails(dbw("-c", configs), 2, "b.yml:8", "no table 'film'");
    }
  }

  @Test
  void aBadAddress() throws Exception {
    int closed;
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      closed = socket.getLocalPort();
    }
    assertFails(dbw(db.url().replace(db.password(), db.password() + "x")), 1, "password", "wrong");
    assertFails(dbw(db.url().replace(":" + db.port(), ":" + closed)), 1, "Cannot reach", "running");
    assertFails(dbw("status", db.url() + "x"), 1, "does not exist", "Check the name");
    assertFails(dbw(db.url().replace(":" + db.port(), ":port")), 2, "port is not valid");
    assertFails(dbw(db.url().replace("postgresql:", "mysql:")), 2, "'mysql:'", "postgresql");
    assertFails(dbw(db.url().replace("postgresql://", "")), 2, "URL");
  }

  @Test
  void aConnectionStringInTheWrongPlace() {
    String whole = "host=127.0.0.1 password=" + db.password();

    assertFails(dbw("status", "-c", whole), 2, "without -c");
    assertFails(dbw("mark", whole), 2, "The target comes before it");
    assertFails(dbw("status", "host=127.0.0.1", "port=" + db.port()), 2, "in quotes");
  }

  @Test
  void aMissingPrivilege() {
    String guest = db.createRole();
    assertFails(dbw(db.urlAs(guest)), 1, "public.film belongs to role " + db.owner());

    db.executeAsSuperuser("alter table film owner to " + guest);
    assertFails(dbw(db.urlAs(guest)), 1, "GRANT CREATE ON DATABASE " + db.name() + " TO " + guest);
  }

  @Test
  void aStackTraceNeedsTheDebugFlag() {
    assertThat(dbw("status", db.url() + "x", "-d").err())
        .contains("\tat com.dbw")
        .doesNotContain(db.password());
  }
}

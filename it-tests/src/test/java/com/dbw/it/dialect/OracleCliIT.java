package com.dbw.it.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.DbwProcess.Result;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What dbw.jar does with an Oracle config, up to the point where a server would answer. */
class OracleCliIT extends CliTest {
  @AutoClose private ServerSocket hangsUp;

  @BeforeEach
  void listen() throws IOException {
    ServerSocket socket =
        new ServerSocket(0, 50, InetAddress.getByAddress(new byte[] {127, 0, 0, 1}));
    hangsUp = socket;
    new Thread(
            () -> {
              try {
                while (true) {
                  socket.accept().close();
                }
              } catch (IOException e) {
                // The test has ended.
              }
            })
        .start();
  }

  /** In the form of the original Dbw. */
  private String oracle(String more) throws IOException {
    Files.writeString(
        dir.resolve("hr.yml"),
        """
        database:
            name             : hr
            type             : oracle
            connectionString : jdbc:oracle:thin:@127.0.0.1:%d:XE
            user             : hr
            password         : s3cret
            %s
        tables:
            - FILM
        """
            .formatted(hangsUp.getLocalPort(), more));
    return "hr.yml";
  }

  @Test
  void theBundledDriversFailureIsOneLine() throws Exception {
    Result result = dbw("-c", oracle(""));

    assertFails(result, 1, "No connection to hr@127.0.0.1", "ORA-");
    assertThat(result.err()).doesNotContain("s3cret", "CONNECTION_ID");
  }

  @Test
  void anOracleThatIsDownDoesNotHoldUpPostgres() throws Exception {
    db.execute("create table film (id int primary key)");
    try (DbwProcess dbw = watch("-c", oracle("") + "," + config("pg.yml", db, ""))) {
      db.execute("insert into film values (1)");

      dbw.awaitOut("INSERT");
      assertThat(dbw.err()).contains("hr: No connection", "keeps trying");
    }
  }

  @Test
  void theDriverInDriverPathTakesPrecedence() throws Exception {
    Path classes = Files.createDirectories(dir.resolve("classes/oracle/jdbc"));
    Files.writeString(classes.resolve("defaultConnectionProperties.properties"), "my own");
    Path source =
        Files.writeString(
            dir.resolve("OracleDriver.java"),
            """
            package oracle.jdbc;
            import java.sql.*;
            public class OracleDriver extends org.postgresql.Driver {
              public Connection connect(String url, java.util.Properties given) throws SQLException {
                var defaults = getClass().getResourceAsStream("defaultConnectionProperties.properties");
                throw new SQLException(new java.util.Scanner(defaults).nextLine() + " driver");
              }
            }
            """);
    String root = dir.resolve("classes").toString();
    tool("javac", "-cp", DbwProcess.jar().toString(), "-d", root, source.toString());
    tool("jar", "cf", dir.resolve("mine.jar").toString(), "-C", root, ".");

    assertFails(dbw("-c", oracle("driverPath: mine.jar")), 1, "my own driver");
  }

  @Test
  void aWatchOfAnotherDatabaseLoadsOnlyTheDialectsOwnClass() throws Exception {
    db.execute("create table film (id int primary key)");
    List<String> log = List.of("-Xlog:class+load:file=classes.log");
    try (DbwProcess dbw = DbwProcess.start(dir, Map.of(), log, db.url(), "-l", "0", "-o")) {
      dbw.awaitExit().succeeded();
    }

    assertThat(Files.readAllLines(dir.resolve("classes.log")))
        .filteredOn(line -> line.matches(".*] (com\\.dbw\\.)?oracle\\..*"))
        .singleElement()
        .asString()
        .contains("OracleDialect");
  }

  private static void tool(String name, String... args) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, args))
        .isZero();
  }
}

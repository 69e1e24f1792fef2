package com.dbw.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.contract.Subject;
import com.dbw.it.support.DatabaseTest;
import com.dbw.jdbc.DbwDriver;
import com.dbw.jdbc.Execution;
import com.dbw.jdbc.JdbcWatcher;
import com.dbw.jdbc.StatementListener;
import java.io.StringReader;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.LoggerFactory;

/** The examples of docs/jdbc.md, the URL and the log. */
@Isolated("reads the log, which other tests write to and may still be setting up")
class ProxyManualIT extends DatabaseTest {
  private final Logger logger = (Logger) LoggerFactory.getLogger("com.dbw.jdbc");
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();

  @BeforeEach
  void listen() {
    log.start();
    logger.setLevel(Level.INFO);
    logger.setAdditive(false);
    logger.addAppender(log);
  }

  @AfterEach
  void stopListening() {
    logger.detachAppender(log);
  }

  @Test
  void withNoCode() throws Exception {
    Properties settings = new Properties();
    settings.load(new StringReader(example("properties")));
    String url = settings.getProperty("spring.datasource.url");

    try (Connection connection = DriverManager.getConnection(url)) {
      Subject.execute(connection, example("sql").lines().toArray(String[]::new));
    }

    assertThat(DriverManager.getDriver(url).getClass().getName())
        .isEqualTo(settings.getProperty("spring.datasource.driver-class-name"));
    assertThat(lines()).isEqualTo(example("text").lines().map(ProxyManualIT::withoutId).toList());
  }

  @Test
  void fromJava() throws Exception {
    db.execute("create table customer (id int primary key)");
    DataSource dataSource = db.dataSource();
    List<String> seen = new ArrayList<>();
    DataSource watched =
        JdbcWatcher.builder()
            .tables("customer")
            .listener(operation -> seen.add(operation.kind() + " " + operation.row()))
            .statementListener(execution -> seen.add(execution.sql()))
            .build()
            .wrap(dataSource);

    try (Connection connection = watched.getConnection()) {
      Subject.execute(connection, "insert into customer values (1)");
    }

    assertThat(seen).containsExactly("INSERT {id=1}", "insert into customer values (1)");
    assertThat(Files.readString(Path.of("src/test/java/com/dbw/it/proxy/ProxyManualIT.java")))
        .containsIgnoringWhitespaces(example("java"));
  }

  @Test
  void aServiceTakesThePlaceOfTheLog(@TempDir Path classes) throws Exception {
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve("com.dbw.Output"), Echo.class.getName());
    Files.writeString(services.resolve("com.dbw.jdbc.StatementListener"), Echo.class.getName());
    ClassLoader usual = Thread.currentThread().getContextClassLoader();

    try (URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, usual)) {
      Thread.currentThread().setContextClassLoader(loader);
      try (Connection connection = new DbwDriver().connect("jdbc:dbw:h2:mem:", new Properties())) {
        Subject.execute(connection, "create table t (n int)", "insert into t values (1)");
      }
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }

    assertThat(lines())
        .containsExactly("create table t (n int)", "{N=1}", "insert into t values (1)");
  }

  /** Reports through the log, since the test does not make the instance. */
  public static final class Echo implements Output, StatementListener {
    @Override
    public void operation(Operation operation) {
      LoggerFactory.getLogger("com.dbw.jdbc").info("{}", operation.row());
    }

    @Override
    public void executed(Execution execution) {
      LoggerFactory.getLogger("com.dbw.jdbc").info(execution.sql());
    }
  }

  @Test
  void rowTextCannotForgeALineOrSteerATerminal() throws Exception {
    db.execute("create table \"a\u001bb\" (day int, page text, \"c\u001b\" text, skip int)");
    String url =
        db.jdbcUrl().replace("jdbc:", "jdbc:dbw:key=a*.day,page:ignore=skip:rowLimit=9:")
            + "?user="
            + db.owner()
            + "&password="
            + db.password();

    try (Connection connection = DriverManager.getConnection(url);
        PreparedStatement insert =
            connection.prepareStatement("insert into \"a\u001bb\" values (1, ?, ?)")) {
      insert.setString(1, "x' y\\\r\n#2 \u001b[2J\u009b\u202e\u2028{}");
      insert.setString(2, "z".repeat(300));
      insert.execute();
      Subject.execute(
          connection,
          "update \"a\u001bb\" set day = 2 where random() < 2 and page <> '" + db.password() + "'");
    }

    assertThat(lines()).hasSize(2).noneMatch(line -> line.contains(db.password()));
    assertThat(lines().get(0))
        .isEqualTo(
            "#1 INSERT public.a\\u001bb day=1 page='x\\' y\\\\\\u000d\\n#2 \\u001b[2J\\u009b\\u202e\\u2028{}' c\\u001b='"
                + "z".repeat(200)
                + "'...");
    assertThat(lines().get(1)).contains("UPDATE on public.a\\u001bb");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          masks=pin:h2:mem:        | Did you mean 'mask'?
          tables=a;mask=pin:h2:mem:| End each option with a colon
          h2:mem:;mask=pin         | Put it first
          mask=${PINS}:h2:mem:     | variable that was not replaced
          mask=:h2:mem:            | has an empty value
          key=id:h2:mem:           | key=table.column
          rowLimit=many:h2:mem:    | not a whole number
          rowLimit=0:h2:mem:       | 1 or more
          nosuchdriver:x           | put its driver on the class path
          """)
  void aWrongUrlIsExplainedWithoutItsPassword(String rest, String advice) {
    assertThatThrownBy(() -> DriverManager.getConnection("jdbc:dbw:" + rest + ";password=Hush9"))
        .isInstanceOf(SQLException.class)
        .hasMessageContaining(advice)
        .satisfies(e -> assertThat(e + " " + e.getCause()).doesNotContain("Hush9"));
  }

  private List<String> lines() {
    return log.list.stream().map(event -> withoutId(event.getFormattedMessage())).toList();
  }

  private static String withoutId(String line) {
    return line.replaceFirst(" tx=\\d+", "");
  }

  private static String example(String language) throws Exception {
    return Files.readString(Path.of("../docs/jdbc.md"))
        .split("```" + language + "\n", -1)[1]
        .split("```", -1)[0];
  }
}

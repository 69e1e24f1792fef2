package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.Sql;
import com.dbw.test.DbwExtension;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.ds.PGSimpleDataSource;

/** A run's JVM dies in the middle of a test. */
class KilledRunIT extends ApiTest {
  private static final int KILLED = 137;
  private static String url;

  @Test
  void nextRunFailsUntilItIsToldWhatToDo() throws Exception {
    db.execute("create table part (id serial primary key)");
    url = db.jdbcUrl() + "?user=" + db.owner() + "&password=" + db.password();
    Map<String, List<String>> before = db.dump();
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process run =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Dying.class.getName(),
                url)
            .inheritIO()
            .start();
    assertThat(run.waitFor()).isEqualTo(KILLED);
    Sql.execute(
        () -> DriverManager.getConnection(url + "&ApplicationName=psql"), note("a colleague''s"));

    assertThat(JUnitRun.failures(2, Next.class))
        .hasSize(2)
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .hasMessageContainingAll(
                        "was killed",
                        "public.part: 1 insert",
                        "public.item: 2 deletes",
                        "app psql",
                        "-Ddbw.leftovers=undo"));
    assertThat(isInstalled()).as("the history stays").isTrue();

    assertThat(JUnitRun.failures(Map.of("dbw.leftovers", "undo"), 2, Next.class)).isEmpty();
    assertThat(db.query("delete from note returning body"))
        .containsOnly("a colleague's", "fixture", "fixture");
    assertThat(db.dump()).isEqualTo(before);
    assertThat(db.query("select is_called from part_id_seq")).containsExactly("f");
    assertThat(isInstalled()).isFalse();
  }

  private static DbwExtension extension() {
    return DbwExtension.watching(
            () -> {
              PGSimpleDataSource source = new PGSimpleDataSource();
              source.setUrl(url);
              return source;
            })
        .undoAfterEach();
  }

  private static List<String> query(String sql) {
    return Sql.query(() -> DriverManager.getConnection(url), sql);
  }

  static class Dying {
    @RegisterExtension static final DbwExtension db = extension();

    public static void main(String[] arguments) {
      url = arguments[0];
      JUnitRun.failures(1, Dying.class);
    }

    @Test
    void dies() {
      query("insert into part default values returning id");
      query("delete from item returning id");
      Runtime.getRuntime().halt(KILLED);
    }
  }

  static class Next {
    @RegisterExtension static final DbwExtension db = extension();

    /** This run's own, which the repair must leave. */
    @BeforeAll
    static void fixture() {
      query(note("fixture") + " returning body");
    }

    @RepeatedTest(2)
    void getsTheFirstId() {
      assertThat(query("insert into part default values returning id")).containsExactly("1");
    }
  }
}

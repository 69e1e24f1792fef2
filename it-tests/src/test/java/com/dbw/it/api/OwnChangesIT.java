package com.dbw.it.api;

import static com.dbw.it.api.JUnitRun.failures;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.dbw.UsageException;
import com.dbw.it.support.TestDatabase;
import com.dbw.test.DbwExtension;
import com.dbw.test.TestChanges;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A test sees all that it wrote and takes all of it back, or fails. It leaves the rest alone. */
class OwnChangesIT extends ApiTest {
  private static final CyclicBarrier BOTH = new CyclicBarrier(2);
  private static TestDatabase database;
  private static HikariDataSource pool;

  @BeforeEach
  void share() {
    database = db;
    pool = pool(3, true);
    db.execute(
        "create table part (item int references item on delete cascade)",
        "insert into part values (1)");
  }

  @AfterEach
  void closePool() {
    pool.close();
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        NamingTables.class,
        NarrowingToTables.class,
        AroundAnotherExtension.class,
        WritingBesideItsConnection.class,
        WithAnOpenTransaction.class
      })
  void passesAndLeavesNothing(Class<?> test) {
    assertPassesAndLeavesNothing(1, test);
  }

  @Test
  void eachDynamicTestStandsAlone() {
    assertPassesAndLeavesNothing(4, Factory.class);
  }

  @Test
  void soDoNestedParameterizedAndRepeatedTests() {
    assertPassesAndLeavesNothing(4, WithClassFixture.class);
  }

  @Test
  void parallelTestsIgnoreEachOthersOpenTransactions() {
    assertPassesAndLeavesNothing(4, OpenInParallel.class);
  }

  @Test
  void aDynamicTestsFailureShowsItsOwnChanges() {
    assertThat(failures(2, FailingFactory.class))
        .map(failure -> Arrays.toString(failure.getSuppressed()))
        .singleElement()
        .asString()
        .contains("second")
        .doesNotContain("first");
    assertThat(db.query("table note")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(classes = {BesidePsql.class, BesidePsqlByUrl.class})
  void aStrangersRowStays(Class<?> test) {
    assertThat(failures(1, test).toString()).contains("app psql", "only(c -> c.byApp");
    assertThat(db.query("table note")).containsExactly("psql");
  }

  @Test
  void namingTheTestsWriterLeavesStrangersOut() {
    assertThat(failures(1, NamingItsWriter.class)).isEmpty();
    assertThat(db.query("table note")).containsExactly("psql");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PostgreSQL JDBC Driver", "shop"})
  void aFilterThatMatchesNobodyFailsAssertionsAndUndo(String app) {
    Misspelt.app = app;
    assertThat(failures(1, Misspelt.class))
        .singleElement()
        .asString()
        .contains("Not all was taken back", "app " + app);
  }

  @Test
  void aFilterDoesNotHideTheTestsOwnWrites() {
    assertThat(failures(1, TaggingSome.class))
        .singleElement()
        .asString()
        .contains("Not all was taken back");
    assertThat(db.query("table note")).containsExactly("untagged");
  }

  @Test
  void anotherJvmsConnectionIsLeftAlone() {
    assertThat(failures(1, BesideAnotherJvm.class)).isEmpty();
    assertThat(db.query("table note")).containsExactly("dbw test 1");
  }

  @Test
  void aTableThatCanBeWrittenButNotWatchedIsAnError() {
    db.executeAsSuperuser("create table theirs (id int)", "grant select on theirs to public");
    assertPassesAndLeavesNothing(1, AroundAnotherExtension.class);

    db.executeAsSuperuser("grant insert on theirs to public");
    assertPassesAndLeavesNothing(1, NamingTables.class);
    assertThat(failures(1, AroundAnotherExtension.class))
        .singleElement()
        .asString()
        .contains("public.theirs unseen", "tables(\"~public.theirs\")");
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void writesWhileTriggersWereDisabledFailTheTest() {
    assertThat(failures(1, DisablingTriggers.class)).singleElement().asString().contains("gap");
  }

  private void assertPassesAndLeavesNothing(int tests, Class<?> test) {
    var before = db.dump();
    assertThat(failures(tests, test)).isEmpty();
    assertThat(db.dump()).isEqualTo(before);
  }

  private static void writeAs(String app) {
    database.execute("set application_name = '" + app + "'", note(app));
  }

  private static DbwExtension undoing() {
    return DbwExtension.watching(() -> pool).undoAfterEach();
  }

  abstract static class Undone {
    @RegisterExtension final DbwExtension dbw = extension();

    DbwExtension extension() {
      return undoing();
    }
  }

  static class NamingTables extends Undone {
    @Override
    DbwExtension extension() {
      return undoing().tables("item").ignore("stock");
    }

    @Test
    void writes() {
      database.execute("update item set stock = 0", "delete from item where id = 1", note("a"));

      assertThat(dbw).hasDeleted("item").andNothingElse();
      assertThatThrownBy(() -> assertThat(dbw).hasNoChangesIn("note"))
          .isInstanceOf(UsageException.class);
    }
  }

  static class NarrowingToTables extends NamingTables {
    @Override
    DbwExtension extension() {
      return undoing().only(c -> c.table("item")).ignore("stock");
    }
  }

  static class Scripts implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      database.execute(note("fixture"));
    }

    @Override
    public void afterEach(ExtensionContext context) {
      database.execute("delete from note");
    }
  }

  @ExtendWith(Scripts.class)
  static class AroundAnotherExtension extends Undone {
    @Test
    void reads() {
      assertThat(dbw).hasNoChanges();
    }
  }

  static class WritingBesideItsConnection extends Undone {
    @BeforeEach
    void arrange() {
      database.execute(note("before connect"));
    }

    @Test
    void writes(TestChanges changes) throws SQLException {
      execute(changes.connect(), "begin; delete from part");
      try (Connection other = pool.getConnection()) {
        execute(other, note("through the pool"));
      }

      assertThat(changes).hasDeleted("part").hasInserted("note").andNothingElse();
    }
  }

  static class WithAnOpenTransaction extends Undone {
    @Test
    void writes(TestChanges changes) throws SQLException {
      try (Connection connection = database.connectAsSuperuser()) {
        execute(connection, "begin; " + note("pending"));

        assertThat(changes).hasNoChangesIn("item");
        assertThatThrownBy(() -> assertThat(changes).hasNoChanges())
            .hasMessageContainingAll("still open", "user postgres", "including");
        changes.including(connection);
        assertThat(changes).hasInserted("note").andNothingElse();
      }
    }
  }

  static class Factory extends Undone {
    @TestFactory
    Stream<DynamicNode> sell(TestChanges changes) {
      database.execute(note("fixture"));
      DynamicTest sells =
          dynamicTest(
              "sells",
              () -> {
                assertThat(database.query("table note")).containsExactly("fixture");
                execute(changes.connect(), "update item set stock = stock - 1 where id = 1");
                assertThat(changes).hasUpdated("item").changing("stock", 10, 9).andNothingElse();
              });
      return Stream.of(
          dynamicTest("tags", () -> changes.onlyTag("for this test only")),
          sells,
          dynamicContainer("more", List.of(sells)),
          dynamicTest("reads", () -> assertThat(dbw).hasNoChanges()));
    }
  }

  static class FailingFactory extends Undone {
    @TestFactory
    Stream<DynamicTest> write() {
      return DynamicTest.stream(
          Stream.of("first", "second"),
          body -> body,
          body -> {
            database.execute(note(body));
            assertThat(body).isEqualTo("first");
          });
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class WithClassFixture {
    @RegisterExtension static final DbwExtension dbw = undoing();

    @BeforeAll
    void arrange() {
      database.execute(note("for the class"));
    }

    @AfterAll
    void cleanUp() {
      assertThat(database.query("delete from note returning body"))
          .containsExactly("for the class");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "b"})
    void updates(String body) {
      database.execute("update note set body = '" + body + "'");
      assertThat(dbw).hasUpdated("note").changing("body", "for the class", body).andNothingElse();
    }

    @Test
    @Disabled("A test that is skipped must not count as running")
    void skipped() {}

    @Nested
    class Inner {
      @RegisterExtension final DbwExtension second = undoing().tables("note");

      @RepeatedTest(2)
      void deletes() {
        database.execute("delete from note");
        assertThat(dbw).hasDeleted("note").andNothingElse();
        assertThat(second).hasDeleted("note").andNothingElse();
      }
    }
  }

  @Execution(ExecutionMode.CONCURRENT)
  static class OpenInParallel extends Undone {
    @RepeatedTest(4)
    void writes(TestChanges changes) throws Exception {
      try (Connection connection = database.connect()) {
        changes.including(connection);
        execute(connection, "begin; " + note("pending"));
        BOTH.await(30, SECONDS);
        assertThat(changes).hasInserted("note").andNothingElse();
        execute(connection, "rollback");
      }
    }
  }

  static class BesidePsql extends Undone {
    @Test
    void reads() {
      writeAs("psql");
    }
  }

  static class BesidePsqlByUrl extends BesidePsql {
    @Override
    DbwExtension extension() {
      return DbwExtension.watching(database.jdbcUrl(), database.owner(), database.password())
          .undoAfterEach();
    }
  }

  static class NamingItsWriter extends Undone {
    @Override
    DbwExtension extension() {
      return undoing().only(c -> c.byApp("PostgreSQL JDBC Driver"));
    }

    @Test
    void reads() {
      writeAs("psql");
      assertThat(dbw).hasNoChanges();
    }
  }

  static class Misspelt extends Undone {
    static String app;

    @Override
    DbwExtension extension() {
      return undoing().only(c -> c.byApp("shpo"));
    }

    @Test
    void writes() {
      writeAs(app);
      assertThatThrownBy(() -> assertThat(dbw).hasNoChanges())
          .hasMessageContainingAll("may have missed", "app " + app);
    }
  }

  static class TaggingSome extends Undone {
    @Test
    void writes(TestChanges changes) {
      changes.onlyTag("mine");
      database.execute("set dbw.tag = mine", note("tagged"), "reset dbw.tag", note("untagged"));
      assertThatThrownBy(() -> assertThat(changes).hasInserted("note").times(1))
          .hasMessageContaining("may have missed");
    }
  }

  static class DisablingTriggers extends Undone {
    @Test
    void writes() {
      String enableAsBefore =
          "select format('alter table note enable always trigger %I', tgname)"
              + " from pg_trigger where tgrelid = 'note'::regclass";
      database.execute("alter table note disable trigger user", note("unseen"));
      database.execute(database.query(enableAsBefore).toArray(String[]::new));
      assertThatThrownBy(() -> assertThat(dbw).hasNoChanges())
          .hasMessageContaining("may have missed");
    }
  }

  static class BesideAnotherJvm extends Undone {
    @Test
    void writes(TestChanges changes) throws SQLException {
      execute(changes.connect(), note("own"));
      writeAs("dbw test 1");
      assertThat(changes).hasInserted("note").with("body", "own").andNothingElse();
    }
  }
}

package com.dbw.it.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.Watcher;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Parser;

/** The proxy and trigger capture watch the same writes, and must tell the same. */
class ProxyDifferentialIT {
  @AutoClose private final ProxySubject db = new ProxySubject(ProxySubject.Engine.POSTGRES);

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void randomWritesUnderOddSettings(long seed) throws Exception {
    db.execute(RandomWrites.TABLES);
    Tap proxy = db.watch();
    try (Connection connection = db.connect()) {
      Subject.execute(
          connection,
          "set timezone = 'Asia/Kathmandu'; set intervalstyle = iso_8601; set bytea_output = escape",
          "set extra_float_digits = -3; set quote_all_identifiers = on; set dbw.tag = 'random'");

      List<Operation> expected = triggers(() -> new RandomWrites(connection, seed).run(80));

      assertThat(proxy.notices()).isEmpty();
      assertThat(expected).hasSizeGreaterThan(100);
      assertThat(whole(proxy.operations())).containsExactlyElementsOf(whole(expected));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "value-arrays-and-quotes",
        "value-equal-but-different",
        "value-kinds-of-null",
        "value-many-types",
        "value-numbers",
        "value-toast",
        "value-virtual-column",
        "name-quoting",
        "order-savepoints",
        "ddl-inside-transaction",
        "ddl-rolled-back",
        "ddl-names-at-time-of-change",
        "ddl-swapped-names",
        "app-cast-to-text",
        "app-types-without-equality",
        "undo-upsert-and-key-change",
        "undo-deferred-swap",
        "undo-duplicates-without-key",
        "undo-identity-and-generated"
      })
  void scenarioOfTriggerCapture(String name) throws Exception {
    String file =
        Files.readString(Path.of(getClass().getResource("/scenarios/" + name + ".sql").toURI()));
    assumeTrue(
        !file.contains("-- needs: 18") || db.postgres.server().major() >= 18,
        "Needs PostgreSQL 18");
    String[] parts = file.split("(?m)^-- (setup|action|expect)", -1);
    db.postgres.execute(parts[1]);
    Tap proxy = db.watch();
    List<NativeQuery> action = Parser.parseJdbcSql(parts[2], true, false, true, false, false);

    List<Operation> expected =
        triggers(
            () -> db.execute(action.stream().map(query -> query.nativeSql).toArray(String[]::new)));

    assertThat(proxy.notices()).isEmpty();
    assertThat(whole(proxy.operations())).isNotEmpty().isEqualTo(whole(expected));
  }

  @Test
  void writersThatContendForRows() throws Exception {
    db.execute(
        "create table item (id int primary key, n int)", "insert into item values (0, 0), (1, 0)");
    Tap proxy = db.watch();
    Callable<Void> writer =
        () -> {
          db.execute(
              IntStream.range(0, 60)
                  .mapToObj(i -> "update item set n = n + 1 where id = " + i % 2)
                  .toArray(String[]::new));
          return null;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);

    List<Operation> expected =
        triggers(
            () -> {
              for (Future<Void> done : threads.invokeAll(List.of(writer, writer, writer, writer))) {
                done.get();
              }
            });

    threads.shutdown();
    assertThat(proxy.notices()).isEmpty();
    for (String row : List.of("update item 0|", "update item 1|")) {
      assertThat(proxy.operations().stream().map(Tap::brief).filter(each -> each.startsWith(row)))
          .hasSize(120)
          .isEqualTo(
              expected.stream().map(Tap::brief).filter(each -> each.startsWith(row)).toList());
    }
  }

  private List<Operation> triggers(Watcher.Block<Exception> writes) throws Exception {
    try (Watcher watcher = Watcher.open(db.postgres.dataSource())) {
      return new ArrayList<>(watcher.capture(writes).operations());
    }
  }

  /** Everything but the times. */
  private static List<String> whole(List<Operation> operations) {
    List<String> texts = new ArrayList<>();
    for (Operation each : operations) {
      Transaction by = each.transaction();
      texts.add(
          "%d %s %s %s -> %s by %s %s %s %s %s %s %s"
              .formatted(
                  each.no(),
                  each.kind(),
                  each.table(),
                  each.before(),
                  each.after(),
                  by.database(),
                  by.id(),
                  by.user(),
                  by.app(),
                  by.client(),
                  by.session(),
                  by.tag()));
    }
    return texts;
  }
}

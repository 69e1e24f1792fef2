package com.dbw.it.wal;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Operation;
import com.dbw.Recording;
import com.dbw.Session;
import com.dbw.Watcher;
import com.dbw.contract.Tap;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.spi.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Mining and WAL capture must equal trigger capture. {@code -Ddbw.wal.rounds=N} makes the random
 * work longer.
 */
@Tag("contract")
class WalDifferentialIT {
  private static final int ROUNDS = Integer.getInteger("dbw.wal.rounds", 1);
  private static final int WRITERS = 3;

  @AutoClose private static final TestServer SERVER = TestServer.start(Mined.DEFAULTS);

  @AutoClose private final TestDatabase db = SERVER.createDatabase();

  @ParameterizedTest
  @ValueSource(strings = {"replica", "logical"})
  void concurrentWritersWithCheckpointsVacuumAndMigrations(String level) throws Exception {
    try (TestServer server = TestServer.start(Map.of("wal_level", level, "wal_keep_size", "4GB"))) {
      randomWork(server.createDatabase());
    }
  }

  @Test
  void valuesEqualTheServersText() throws Exception {
    db.execute(resource("types.sql"));
    if (SERVER.major() >= 14) {
      db.execute(
          "create table newer (n numeric, m int4multirange, t tsmultirange, x nummultirange, i interval)");
    }
    compare(
        db,
        () -> {
          db.execute(resource("values.sql"));
          if (SERVER.major() >= 14) {
            db.execute(
                "insert into newer values ('Infinity', '{}', '{(,2020-01-01),[2021-01-01,2022-01-01)}', '{[1.5,2],(3,4.25),[9,)}'),"
                    + " ('-Infinity', '{[1,3),[5,9),[11,12),[20,30),[40,50),[60,70)}', '{}', '{(,)}')");
          }
          if (SERVER.major() >= 17) {
            db.execute("insert into newer (i) values ('infinity'), ('-infinity')");
          }
        });
  }

  @Test
  void rewritesAndRenamesKeepTheNamesOfTheTime() throws Exception {
    db.execute(
        "create type mood as enum ('sad', 'fine')",
        "create table t (id int primary key, a text, b text, m mood); create table gone (id int primary key, big text)",
        "alter table t alter a set storage external");
    compare(
        db,
        () ->
            db.execute(
                "insert into t select n, repeat('a', 3000 * (n % 2)), 'b', 'sad' from generate_series(1, 20) n",
                "insert into gone values (1, 'x'); update gone set big = 'y'",
                "alter table t rename a to c; alter table t rename b to a; alter type mood rename value 'sad' to 'low'",
                "update t set a = 'swapped' where id < 3",
                "vacuum full t",
                "update t set id = -id where id < 5",
                "alter table t alter id type bigint",
                "delete from t where id > 15",
                "alter table t add r float8 default random()",
                "begin; update t set m = 'fine' where id = 7; alter table t add d text[] default '{\"a b\",c}'; update t set a = null; commit",
                "cluster t using t_pkey",
                "begin; alter table t drop c; rollback",
                "alter table t rename to renamed; drop table gone",
                "delete from renamed where id = 9",
                "truncate renamed",
                "insert into renamed (id) values (1)"));
  }

  private void randomWork(TestDatabase on) throws Exception {
    on.execute(Writer.SCHEMA);
    // Not every build has lz4 and zstd.
    List<String> compressions =
        on.server().major() < 15
            ? List.of("on", "off")
            : on.query("select unnest(enumvals) from pg_settings where name = 'wal_compression'");
    if (!on.query(
            "select 1 from pg_settings where name = 'default_toast_compression' and 'lz4' = any (enumvals)")
        .isEmpty()) {
      on.execute("alter table item alter doc set compression lz4");
    }
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      compare(
          on,
          () -> {
            for (int phase = 0; phase < 4 * ROUNDS; phase++) {
              on.executeAsSuperuser(
                  "alter role %s set wal_compression = '%s'"
                      .formatted(on.owner(), compressions.get(phase % compressions.size())));
              List<Future<Void>> writers = new ArrayList<>();
              for (int i = 0; i < WRITERS; i++) {
                writers.add(threads.submit(new Writer(on, phase * WRITERS + i, 60)));
              }
              do {
                on.executeAsSuperuser(
                    "checkpoint", "vacuum item, log, twin, part", "select pg_sleep(0.05)");
              } while (!writers.stream().allMatch(Future::isDone));
              for (Future<Void> writer : writers) {
                writer.get();
              }
              on.execute(
                  phase % 2 == 0
                      ? "alter table item add extra_%d text default 'a \"%d\"'"
                          .formatted(phase, phase)
                      : "alter table item drop if exists gone, drop extra_" + (phase - 1));
            }
          });
    } finally {
      threads.shutdownNow();
    }
  }

  private static void compare(TestDatabase db, Watcher.Block<Exception> work) throws Exception {
    List<Operation> captured;
    long first;
    Tap live = new Tap();
    try (Watcher watcher = Watcher.open(db.dataSource());
        Session session = Session.builder(WalSubject.target(db)).notices(live::notice).connect();
        Recording recording = session.record()) {
      first = Mined.nextId(db);
      captured = watcher.capture(work).operations();
      recording.end();
      recording.show(live);
    }
    Mined mined = Mined.online(db, first);

    assertThat(mined.notices()).isEmpty();
    assertThat(live.gaps()).isEmpty();
    assertThat(captured).isNotEmpty();
    assertEqual(mined.operations(), captured);
    assertEqual(live.operations(), captured);
  }

  private static void assertEqual(List<Operation> read, List<Operation> captured) {
    Map<String, List<String>> expected = byTransaction(captured);
    Map<String, List<String>> actual = byTransaction(read);
    assertThat(actual.keySet()).containsExactlyInAnyOrderElementsOf(expected.keySet());
    expected.forEach(
        (id, operations) -> {
          for (int i = 0; i < Math.min(operations.size(), actual.get(id).size()); i++) {
            assertThat(actual.get(id).get(i))
                .as("transaction %s, operation %d", id, i)
                .isEqualTo(operations.get(i));
          }
          assertThat(actual.get(id)).hasSameSizeAs(operations);
        });
    assertThat(byRow(read)).as("the order of each row's changes").isEqualTo(byRow(captured));
  }

  private static Map<String, List<String>> byTransaction(List<Operation> operations) {
    return operations.stream()
        .collect(
            Collectors.groupingBy(
                each -> each.transaction().id(),
                Collectors.mapping(Mined::describe, Collectors.toList())));
  }

  private static Map<String, List<String>> byRow(List<Operation> operations) {
    return operations.stream()
        .filter(each -> !each.key().isEmpty())
        .collect(
            Collectors.groupingBy(
                each -> each.table().name() + " " + each.key(),
                Collectors.mapping(each -> each.transaction().id(), Collectors.toList())));
  }

  private static String resource(String name) {
    return Resources.text(WalDifferentialIT.class, name);
  }
}

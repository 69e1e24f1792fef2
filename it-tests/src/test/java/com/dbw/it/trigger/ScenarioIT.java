package com.dbw.it.trigger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Changes;
import com.dbw.UndoRefusedException;
import com.dbw.Watcher;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Json;
import com.dbw.it.support.Programs;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.postgresql.core.NativeQuery;
import org.postgresql.core.Parser;

@Tag("contract")
class ScenarioIT extends DatabaseTest {

  static List<Scenario> scenarios() throws Exception {
    return Scenario.all();
  }

  @ParameterizedTest
  @MethodSource("scenarios")
  void asThePlainOwner(Scenario scenario) throws Exception {
    play(scenario, db.url());
  }

  @ParameterizedTest
  @MethodSource("scenarios")
  void asASuperuser(Scenario scenario) throws Exception {
    play(scenario, db.superuserUrl());
  }

  private void play(Scenario scenario, String url) throws Exception {
    assumeTrue(db.server().major() >= scenario.needs(), "Needs PostgreSQL " + scenario.needs());
    db.server().execute("drop role if exists scenario_app");
    String setup = scenario.setup();
    if (scenario.needsSuperuser()) {
      db.executeAsSuperuser(setup, giveAllTo(db.owner()));
    } else {
      db.execute(setup);
    }
    Map<String, List<String>> original = db.dump();
    try (Watcher watcher = Watcher.open(url, null, null)) {
      Changes changes = watcher.capture(() -> act(scenario));

      List<Map<String, Object>> seen = Json.of(changes.operations());
      assertThat(seen).hasSameSizeAs(scenario.expected());
      for (int i = 0; i < seen.size(); i++) {
        assertThat(seen.get(i))
            .as("operation %d", i + 1)
            .containsAllEntriesOf(scenario.expected().get(i));
      }
      checkUndo(scenario, watcher, changes, original);
    }
  }

  private void checkUndo(
      Scenario scenario, Watcher watcher, Changes changes, Map<String, List<String>> original) {
    Map<String, List<String>> changed = db.dump();
    List<String> definitions = db.definitions();
    if (scenario.undo().equals("restores")) {
      watcher.undoRows(changes.byAnyone());
      Map<String, List<String>> restored = db.dump();
      restored
          .entrySet()
          .removeIf(table -> table.getValue().isEmpty() && !original.containsKey(table.getKey()));
      assertThat(restored).isEqualTo(original);
    } else {
      assertThatThrownBy(() -> watcher.undoRows(changes.byAnyone()))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining(scenario.undo().substring("refuses".length()).strip());
      assertThat(db.dump()).isEqualTo(changed);
    }
    assertThat(db.definitions()).isEqualTo(definitions);
  }

  private void act(Scenario scenario) throws Exception {
    String action = scenario.action();
    if (action.contains("datestyle") || action.contains("from stdin")) { // beyond the JDBC driver
      Programs.psql(db, action).succeeded();
      return;
    }
    String[] statements =
        Parser.parseJdbcSql(action, true, false, true, false, false).stream()
            .map((NativeQuery query) -> query.nativeSql)
            .toArray(String[]::new);
    Consumer<String[]> writer = scenario.needsSuperuser() ? db::executeAsSuperuser : db::execute;
    writer.accept(statements);
  }

  private static String giveAllTo(String owner) {
    return """
        do $$ declare t regclass; begin
          for t in select oid from pg_class where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') loop
            execute format('alter table %%s owner to %s', t);
          end loop;
        end $$
        """
        .formatted(owner);
  }
}

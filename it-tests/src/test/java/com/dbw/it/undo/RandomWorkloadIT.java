package com.dbw.it.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Scripts;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.contract.Tap;
import com.dbw.it.support.Json;
import com.dbw.it.support.JsonReplay;
import com.dbw.it.support.Programs;
import java.io.ByteArrayOutputStream;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * On random schemas and workloads: the JSON replays, undo and reset restore, and redo reproduces.
 */
class RandomWorkloadIT extends MarkedDatabaseTest {
  private static final Selection ALL = new Selection.SinceNo(0);

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("dbw.seeds", 16));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void replayUndoAndRedoAreExact(long seed) throws Exception {
    RandomSchema schema = new RandomSchema(new Random(seed * 7919));
    db.execute(schema.definition().toArray(String[]::new));
    try (Connection connection = db.connect()) {
      schema.work(connection, 50, true);
      Map<String, List<String>> before = db.dump();
      JsonReplay replay = new JsonReplay(db);
      try (Session session = new Tap().start(db.target(), ALL)) {
        List<String> definitions = db.definitions();
        // In a long history, most rows change many times.
        schema.work(connection, seed % 2 == 0 ? 45 : 250, false);
        Map<String, List<String>> after = db.dump();
        Tap tap = new Tap();
        session.read(ALL).run(tap);
        Selection all = new Selection.Numbers(1, tap.operations().size());

        replay.check(Json.of(tap.operations()));

        String undo = script(session, all, Scripts.Direction.UNDO);
        String redo = script(session, all, Scripts.Direction.REDO);
        Tap.undo(session, all);
        assertThat(db.dump()).isEqualTo(before).isNotEqualTo(after);
        Programs.psql(db, redo).succeeded();
        assertThat(db.dump()).isEqualTo(after);
        Programs.psql(db, undo).succeeded();
        assertThat(db.dump()).isEqualTo(before);
        assertThat(db.definitions()).isEqualTo(definitions);
      }
    }
  }

  static LongStream fewSeeds() {
    return LongStream.range(0, Long.getLong("dbw.seeds", 4));
  }

  @ParameterizedTest
  @MethodSource("fewSeeds")
  void resetsAreExactAndCrossAMigrationOnlyForTheRows(long seed) throws Exception {
    RandomSchema schema = new RandomSchema(new Random(seed * 104729 + 1));
    db.execute(schema.definition().toArray(String[]::new));
    try (Connection connection = db.connect()) {
      schema.work(connection, 50, true);
      mark("m");
      Map<String, List<String>> marked = state();
      for (int round = 0; round < 3; round++) {
        schema.work(connection, 40, false);
        Map<String, List<String>> used = db.dump();
        reset("m");
        assertThat(state()).isEqualTo(marked);
        if (round == 1 && !used.equals(db.dump())) {
          undo();
          assertThat(db.dump()).isEqualTo(used);
        }
      }
      for (int round = 0; round < 2; round++) {
        schema.work(connection, 20, false);
        db.execute(schema.migration(round));
        schema.work(connection, 20, false);
        assertThatThrownBy(() -> reset("m")).hasMessageContaining("schema change");
        resetRows("m");
        Map<String, List<String>> rest = state();
        assertThat(rest).containsAllEntriesOf(marked);
        rest.keySet().removeAll(marked.keySet());
        assertThat(rest.values()).allMatch(List::isEmpty);
      }
    }
  }

  private static String script(Session session, Selection selection, Scripts.Direction direction) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    session.read(selection).run(session.scripts().single(text, direction));
    return text.toString(UTF_8);
  }
}

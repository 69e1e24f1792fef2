package com.dbw.it.logical;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Recording;
import com.dbw.Scripts.Direction;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Summary;
import com.dbw.UndoRefusedException;
import com.dbw.contract.Tap;
import com.dbw.it.support.TestDatabase;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("contract")
class LogicalSchemaChangesIT {
  @AutoClose private final TestDatabase db = LogicalSubject.createDatabase();

  @BeforeEach
  void createTables() {
    db.execute("create table t (id int primary key, price int)", "create table old (id int)");
  }

  @Test
  void eachChangeShowsOnceAndWithoutAnyRow() {
    try (Tap tap = Tap.on(LogicalSubject.target(db))) {
      List<String> expected = new ArrayList<>();
      for (String[] step :
          new String[][] {
            {"create index by_price on t (price)", "public.t: added index by_price"},
            {"alter table t rename price to cost", "public.t: renamed column price to cost"},
            {
              "alter table t alter cost type int using cost * 100",
              "public.t: converted the values of column cost integer"
            },
            {
              "truncate t; alter table t alter cost set not null",
              "public.t: column cost is now not null"
            },
            {"alter table t rename to u", "public.u: renamed from public.t"},
            {"drop table old", "public.old: dropped table"}
          }) {
        db.execute(step[0]);
        tap.awaitNotice(step[1]);
        expected.add(step[1]);
      }

      assertThat(tap.notices())
          .filteredOn(notice -> notice.kind() != Notice.Kind.STATUS)
          .map(Notice::message)
          .isEqualTo(expected);
    }
  }

  @Test
  void aNewColumnStandsBetweenTheRowsWithoutItAndWithIt() {
    try (Session session = start();
        Recording recording = session.record()) {
      db.execute(
          "insert into t values (1), (2); alter table t add vip boolean;"
              + " update t set vip = true where id = 2",
          "drop table old");
      recording.end();
      List<String> story = new ArrayList<>();
      Output output =
          new Output() {
            @Override
            public void operation(Operation operation) {
              story.add(operation.kind().name());
            }

            @Override
            public void notice(Notice notice) {
              story.add(notice.message());
            }
          };

      for (Summary summary : List.of(recording.show(output), recording.showNet(output))) {
        assertThat(summary.describe()).isEqualTo("3 operations, 2 schema changes");
      }

      String once =
          "INSERT, INSERT, public.t: added column vip boolean, UPDATE, public.old: dropped table";
      assertThat(String.join(", ", story)).isEqualTo(once + ", " + once);
    }
  }

  @Test
  void anUndoScriptRefusesAndARedoScriptNamesTheChange() {
    try (Session session = start();
        Recording recording = session.record()) {
      db.execute("insert into t values (1); alter table old add \"a\ndrop table t;\" int");
      recording.end();
      ByteArrayOutputStream out = new ByteArrayOutputStream();

      assertThatThrownBy(() -> recording.show(session.scripts().single(out, Direction.UNDO)))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContaining("public.old: added column");
      assertThat(out.size()).isZero();

      recording.show(session.scripts().single(out, Direction.REDO));
      assertThat(out.toString(UTF_8))
          .contains(
              "-- Schema change, which no script makes: public.old: added column a\\ndrop table t;");
    }
  }

  private Session start() {
    return new Tap().start(LogicalSubject.target(db), new Selection.Nothing());
  }
}

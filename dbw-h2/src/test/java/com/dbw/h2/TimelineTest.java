package com.dbw.h2;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A timeline of a history that has no search of its own. */
class TimelineTest {
  @Test
  void sumsUpTransactionsAndShowsEarlierRows() throws SQLException {
    Point start = new Point.Mark("start");
    try (H2Database db = H2Database.inMemory("")) {
      db.execute("create table t (id int primary key, v varbinary)");
      db.execute("insert into t values (1, X'01'), (2, X'02')");
      try (Session session = Session.builder(db.target()).connect()) {
        session.start();
        session.histories().get(0).mark("start");
        db.execute("update t set v = X'ff'");
        db.execute("delete from t where id = 1");
        Timeline timeline = session.timelines().get(0);
        List<String> rows = new ArrayList<>();

        timeline.rowsAt("t", start, (then, now) -> rows.add(then + " " + now));

        assertThat(rows).containsExactly("{ID=1, V=\\x01} null", "{ID=2, V=\\x02} {ID=2, V=\\xff}");
        assertThat(timeline.before(Selection.all(), Long.MAX_VALUE, 20).entries())
            .map(
                entry ->
                    entry instanceof Timeline.TransactionEntry each
                        ? each.summary().toString()
                        : "mark")
            .containsExactly("mark", "PUBLIC.T: 2 updates", "PUBLIC.T: 1 delete");

        db.execute("insert into t values (3, null)");
        db.execute("truncate table t");
        assertThatThrownBy(() -> timeline.rowsAt("t", start, (then, now) -> true))
            .hasMessageContaining("Cannot show");
      }
    }
  }
}

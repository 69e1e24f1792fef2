package com.dbw.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UndoRefusedException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What a dialect with a {@link com.dbw.spi.Replayer} promises. */
public interface UndoContract extends Contract {

  @Test
  default void undoRestoresTheRowsAndCanItselfBeUndone() throws Exception {
    try (Subject db = items()) {
      db.execute("insert into item values (0, 'it''s', null)");
      List<String> before = db.rows("item");
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        int count = Workload.run(db, new Random(3), 150);
        List<String> after = db.rows("item");

        Tap.undo(session, new Selection.SinceNo(0));
        assertThat(db.rows("item")).isEqualTo(before).isNotEqualTo(after);

        Tap.undo(session, new Selection.SinceNo(count));
        assertThat(db.rows("item")).isEqualTo(after);
      }
    }
  }

  @Test
  default void undoRefusesARowThatHasChangedSinceAndChangesNothing() throws Exception {
    try (Subject db = items();
        Session session = new Tap().start(db.target(), new Selection.Nothing())) {
      db.execute(Contract.insert(1), Contract.insert(2), "update item set amount = 5 where id = 1");
      List<String> rows = db.rows("item");

      assertThatThrownBy(() -> Tap.undo(session, new Selection.Numbers(1, 2)))
          .isInstanceOf(UndoRefusedException.class)
          .hasMessageContainingAll("No. 1", "=1", "changed since");
      assertThat(db.rows("item")).isEqualTo(rows);
    }
  }
}

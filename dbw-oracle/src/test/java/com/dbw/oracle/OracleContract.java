package com.dbw.oracle;

import static com.dbw.contract.Contract.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.contract.PortableContract;
import com.dbw.contract.Subject;
import com.dbw.contract.Tap;
import org.junit.jupiter.api.Test;

/** What runs both on the stand-in and on a server. */
interface OracleContract extends PortableContract {
  String OWN_OBJECTS = "(select object_name from user_objects where object_name like 'DBW%')";

  @Test
  default void replacesTheTriggerOnceAColumnIsDropped() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      db.execute("alter table item drop column name");
      tap.awaitNotice("was altered");
      db.execute("insert into item values (1, 2)");

      assertThat(tap.awaitBrief(1)).containsExactly("insert item 1|2");
    }
  }

  @Test
  default void tellsOfADisabledTrigger() throws Exception {
    try (Subject db = items();
        Tap tap = db.watch()) {
      String name = db.rows("(select trigger_name from user_triggers)").get(0);
      db.execute("ALTER TRIGGER " + name + " DISABLE");
      tap.awaitNotice("missing or disabled");
      db.execute(insert(1));

      assertThat(tap.awaitBrief(1)).containsExactly("insert item 1|NULL|NULL");
    }
  }

  @Test
  default void purgesTheOriginalsObjectsButNoNamesake() throws Exception {
    try (Subject db = items()) {
      db.execute(
          "create table dbw_audit (id number(19), old_state clob, new_state clob)",
          trigger("DBW_A1B2", "DECLARE v_next_id DBW_AUDIT.ID%TYPE;"),
          trigger("DBW_MINE", ""));
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        assertThat(session.sources().get(0).tables()).hasSize(1);

        session.triggers().get(0).purge();
      }

      assertThat(db.rows(OWN_OBJECTS)).containsExactly("DBW_MINE");
    }
  }

  @Test
  default void undoRefusesOnlyWhatAnApplicationTriggerWouldSee() throws Exception {
    try (Subject db = items()) {
      db.execute(trigger("MINE", ""));
      try (Session session = new Tap().start(db.target(), new Selection.Nothing())) {
        db.execute(insert(1), "update item set amount = 1");

        Tap.undo(session, new Selection.Numbers(2, 2));
        assertThatThrownBy(() -> Tap.undo(session, new Selection.Numbers(1, 1)))
            .hasMessageContaining("the trigger MINE would fire");
      }
    }
  }

  private static String trigger(String name, String declarations) {
    return "CREATE TRIGGER %s AFTER DELETE ON item FOR EACH ROW %s BEGIN NULL; END;"
        .formatted(name, declarations);
  }
}

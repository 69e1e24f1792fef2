package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Changes;
import com.dbw.TableKeys;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import com.dbw.Watcher;
import com.dbw.it.support.DatabaseTest;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableKeysIT extends DatabaseTest {
  @Test
  void readsGeneratedColumnsAndEachForeignKeyOnce() {
    db.execute(
        "create table event (id int, day int, primary key (id, day)) partition by list (day)",
        "create table event_1 partition of event for values in (1)",
        """
        create table "Note" (id serial primary key, n int generated always as identity, day int,
          event int default 1, foreign key (event, day) references event)""");

    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Changes changes = watcher.start().changes();

      assertThat(changes.keys(new TableName("public", "Note")))
          .isEqualTo(
              new TableKeys(
                  List.of("id", "n"),
                  List.of(
                      new ForeignKey(
                          List.of("event", "day"),
                          new TableName("public", "event"),
                          List.of("id", "day"))),
                  false));
      db.execute("create sequence event_seq");
      assertThat(changes.keys(new TableName("public", "event")).hasFreeSequence()).isTrue();
      assertThat(changes.keys(new TableName("public", "gone"))).isEqualTo(TableKeys.NONE);
    }
  }
}

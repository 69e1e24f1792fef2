package com.dbw.it.undo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.Changes;
import com.dbw.Watcher;
import com.dbw.it.support.CliTest;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where a foreign key acts, or fails to act, unseen. */
class UndoKeysIT extends CliTest {

  @Test
  void aReplicaRoleLeavesNoOrphan() throws Exception {
    db.execute("create table p (id int primary key)", "create table c (p int references p)");
    String url = db.superuserUrl() + "?options=-c%20session_replication_role%3Dreplica";
    try (Watcher watcher = Watcher.open(url, null, null)) {
      Changes changes = watcher.capture(() -> db.execute("insert into p values (1)"));
      db.execute("insert into c values (1)");

      assertThatThrownBy(() -> watcher.undo(changes.byAnyone()))
          .hasMessageContaining("now referenced");
      assertThat(db.query("table p")).containsExactly("1");
    }
  }

  @Test
  void aMoveToAnotherPartitionMayHaveCascadedIntoAnUnwatchedTable() {
    createPartitions("set null");
    install(db.url(), "-t", "p");
    db.execute("update p set id = 4 where id = 1");

    assertFails(dbw("undo", db.url(), "-t", "p", "--apply"), 1, "cascaded into public.c");
  }

  @Test
  void aMoveToAnotherPartitionHandsNoLaterChildToAnotherParent() throws Exception {
    createPartitions("cascade");
    Map<String, List<String>> before = db.dump();
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes changes =
          watcher.capture(
              () ->
                  db.execute(
                      "update p set id = 3 where id = 2", "update p set id = 2 where id = 1"));
      db.execute("insert into c values (2, 'later')");
      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("wrong parent");

      db.execute("delete from c where note = 'later'");
      watcher.undo(changes);
      assertThat(db.dump()).isEqualTo(before);
    }
  }

  @Test
  void aLaterChildIsFoundByTheKeysOwnEquality() throws Exception {
    db.execute(
        "create schema extensions; create extension citext schema extensions",
        "create table p (name extensions.citext primary key)",
        "create table c (p extensions.citext references p on delete cascade)");
    try (Watcher watcher = Watcher.open(db.url(), null, null)) {
      Changes changes = watcher.capture(() -> db.execute("insert into p values ('Ann')"));
      db.execute("insert into c values ('ANN')");

      assertThatThrownBy(() -> watcher.undo(changes)).hasMessageContaining("now referenced");
      assertThat(db.query("table c")).containsExactly("ANN");
    }
  }

  private void createPartitions(String onUpdate) {
    assumeTrue(db.server().major() >= 15, "Before PostgreSQL 15, a move acts as a delete");
    db.execute(
        "create table p (id int primary key, name text) partition by list (id)",
        "create table odd partition of p for values in (1, 3)",
        "create table even partition of p for values in (2, 4)",
        "create table c (p int references p on update " + onUpdate + ", note text)",
        "insert into p values (1, 'one'), (2, 'two')",
        "insert into c values (1, 'first')");
  }
}

package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dbw.Changes;
import com.dbw.Operation;
import com.dbw.Watcher;
import com.dbw.Watcher.Subscription;
import com.dbw.it.support.Waiting;
import com.zaxxer.hikari.HikariDataSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ListenerIT extends ApiTest {

  @Test
  void transactionsArriveWholeAndInOrderOnOneThread() {
    List<Changes> heard = new CopyOnWriteArrayList<>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    try (HikariDataSource pool = pool(1, false);
        Watcher watcher = Watcher.open(pool)) {
      db.execute(note("earlier"));
      watcher.listen(
          changes -> {
            threads.add(Thread.currentThread());
            heard.add(changes);
          });
      db.execute(note("a") + ";" + note("b"), note("c"), "create table later (id int)");
      Waiting.until("two transactions and a notice", () -> heard.size() >= 3);

      assertThat(heard)
          .map(ApiTest::notes)
          .containsExactly(List.of("a", "b"), List.of("c"), List.of());
      assertThat(heard.get(2).notices().get(0).message()).contains("public.later: created table");
      assertThat(heard.get(2).table("later").operations()).isEmpty();
      watcher.undo(heard.get(0));
      assertThat(db.query("table note")).containsExactly("earlier", "c");
    }
    assertThat(threads).hasSize(1).noneMatch(Thread::isAlive);
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void streamIsMasked() {
    List<Operation> heard = new CopyOnWriteArrayList<>();
    try (Watcher watcher = Watcher.builder(db.dataSource()).mask("body").withQueries().open()) {
      watcher.stream(heard::add);
      db.execute(note("secret"));
      Waiting.until("the insert", () -> heard.size() == 1);
    }
    assertThat(heard.toString()).contains("MASKED").doesNotContain("secret");
  }

  @Test
  void listenerThatClosesItselfIsNotCalledAgain() {
    CompletableFuture<Subscription> own = new CompletableFuture<>();
    List<Thread> calls = new CopyOnWriteArrayList<>();
    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Subscription subscription =
          watcher.stream(
              operation -> {
                own.join().close();
                calls.add(Thread.currentThread());
              });
      own.complete(subscription);
      db.execute("update item set stock = 0");
      Waiting.until("the listener's end", () -> !calls.isEmpty() && !calls.get(0).isAlive());
    }
    assertThat(calls).hasSize(1);
    assertThat(isInstalled()).isFalse();
  }

  @Test
  void closeReportsFailedListenersAndStillCleansUp() {
    Watcher watcher = Watcher.open(db.dataSource());
    List<Thread> calls = new CopyOnWriteArrayList<>();
    for (int i = 0; i < 2; i++) {
      watcher.listen(
          changes -> {
            calls.add(Thread.currentThread());
            throw new IllegalStateException("meant to fail");
          });
    }
    db.execute(note("a"));
    Waiting.until("both listeners", () -> calls.size() == 2);

    assertThatThrownBy(watcher::close).hasRootCauseMessage("meant to fail");
    assertThat(isInstalled()).isFalse();
  }
}

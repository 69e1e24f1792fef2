package com.dbw.it.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Capture;
import com.dbw.Watcher;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess.Result;
import com.dbw.test.DbwAssertions;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** {@code dbw run --expect}. The Java side has its tests beside those of the manual's pages. */
class SnapshotIT extends CliTest {
  private static final String ORDER =
      """
      with o as (insert into orders (customer, api_token) values ('Ada', random()) returning id)
      insert into line select nextval('line_seq'), id, 2 from o""";

  @Test
  void acceptsComparesAndSharesItsFormatWithJava() {
    db.execute(
        """
        create table orders (id serial primary key, customer text, api_token text,
          ref uuid default gen_random_uuid(), placed_at timestamptz default now())""",
        "create table line (id int primary key, order_id int references orders, qty int)",
        "create sequence line_seq");
    Path file = dir.resolve("order.snapshot");

    assertThat(run(ORDER).status()).isEqualTo(1);
    assertThat(run(ORDER + "; select 1/0", "--accept").err())
        .contains("neither compared nor written");
    assertThat(file).doesNotExist();
    run(ORDER, "--accept").succeeded();
    assertThat(file)
        .hasContent(
            """
            dbw snapshot 1

            line | INSERT | id=line#1
              + order_id = orders#1
              + qty = 2

            orders | INSERT | id=orders#1
              + customer = Ada
              + api_token = <masked>
              + ref = <uuid#1>
              + placed_at = <now>
            """);

    Result other = run(ORDER.replace("2 from", "3 from"), "--undo");
    assertThat(other.status()).isEqualTo(1);
    assertThat(other.err()).contains("expected  + qty = 2", "actual    + qty = 3", "--accept");
    assertThat(db.query("select qty from line where qty = 3")).isEmpty();

    Result gap = run("alter table line disable trigger user; " + ORDER, "--accept");
    assertThat(gap.status()).isEqualTo(1);
    assertThat(gap.err()).contains("may have missed");

    try (Watcher watcher = Watcher.open(db.dataSource())) {
      Capture capture = watcher.start();
      db.execute(ORDER);
      DbwAssertions.assertThat(capture).matchesSnapshot(file);
    }
  }

  private Result run(String sql, String... flags) {
    String[] start = with(new String[] {"run", db.url(), "--expect", "order.snapshot"}, flags);
    return dbw(with(start, "--", db.server().tool("psql").toString(), "-c", sql, db.url()));
  }
}

package com.dbw.bench;

import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Shapes of a table {@code t}, which has a key {@code id} and a text column {@code mark}. */
enum Shape {
  TWELVE_COLUMNS(
      """
      , id * 7::bigint as big, (id / 3.0)::numeric(12, 2) as price, 'name ' || id as name, md5(id::text) as hash,
      id % 2 = 0 as flag, date '2027-01-01' + id % 999 as day, now() + id * interval '1 s' as at,
      id / 7.0::float8 as ratio, md5(id::text)::uuid as uid, id % 100 as n
      """),
  NARROW(""),
  HUNDRED_COLUMNS(
      IntStream.range(2, 100)
          .mapToObj(i -> ", id + %d as c%d".formatted(i, i))
          .collect(Collectors.joining())),
  JSON_OF_20_KB(
      ", (select jsonb_agg(jsonb_build_object('sku', md5((id * n)::text), 'qty', n)) from generate_series(1, 370) n) as doc");

  private final String columns;

  Shape(String columns) {
    this.columns = columns;
  }

  TestDatabase create(int rows) {
    return create(TestServer.shared(), rows);
  }

  TestDatabase create(TestServer server, int rows) {
    TestDatabase db = server.createDatabase();
    db.execute(
        "create table t as select id, ''::text as mark "
            + columns
            + " from generate_series(1, "
            + rows
            + ") id",
        "alter table t add primary key (id)",
        "vacuum analyze t");
    return db;
  }
}

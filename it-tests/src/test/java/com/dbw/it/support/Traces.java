package com.dbw.it.support;

import java.util.List;

/** What dbw has put into a database. */
public final class Traces {
  private Traces() {}

  /** Returns the names of the tables that have dbw's triggers, in order. */
  public static List<String> triggered(TestDatabase db) {
    return db.query(
        "select tgrelid::regclass::text from pg_trigger where tgname = 'dbw_truncate' order by 1");
  }

  /** Returns the schemas, relations, functions and triggers whose names start with dbw. */
  public static List<String> all(TestDatabase db) {
    return db.query(
        """
        select name from (select nspname from pg_namespace union all select relname from pg_class
          union all select proname from pg_proc union all select tgname from pg_trigger) n (name)
        where name like 'dbw%'
        """);
  }
}

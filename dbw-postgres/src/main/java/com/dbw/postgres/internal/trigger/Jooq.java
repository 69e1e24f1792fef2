package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.RowReader;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Query;
import org.jooq.Record;
import org.jooq.SQLDialect;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.impl.DSL;

/** Runs jOOQ's queries through {@link Sql}, which gives each its own guarded transaction. */
final class Jooq {
  static {
    System.getProperties().putIfAbsent("org.jooq.no-logo", "true");
    System.getProperties().putIfAbsent("org.jooq.no-tips", "true");
  }

  private final Sql sql;
  private final DSLContext dsl = DSL.using(SQLDialect.POSTGRES);

  Jooq(Sql sql) {
    this.sql = sql;
  }

  static Table<Record> own(String table) {
    return DSL.table(DSL.name("dbw", table));
  }

  static Field<String> text(String column) {
    return DSL.field(column, String.class);
  }

  static Field<Boolean> flag(String expression) {
    return DSL.field(expression, Boolean.class);
  }

  DSLContext dsl() {
    return dsl;
  }

  /** Reads each row with plain JDBC, which spares jOOQ's start-up the binding of result types. */
  <T> List<T> fetch(Select<?> select, RowReader<T> row) {
    return sql.list(dsl.render(select), row, select.getBindValues().toArray());
  }

  void update(Query query) {
    sql.update(dsl.render(query), query.getBindValues().toArray());
  }

  /** Gives up on a lock with {@code BLOCKED}. */
  boolean attempt(Select<?> select) {
    return sql.once(
        dsl.render(select),
        result -> result.next() && "t".equals(result.getString(1)),
        select.getBindValues().toArray());
  }
}

package com.dbw.oracle;

import com.dbw.spi.portable.OwnTable;
import java.util.Locale;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.jooq.impl.DefaultDataType;

/**
 * The DDL of dbw's tables. jOOQ's free edition has no Oracle dialect, but its default one is right
 * for these statements, given Oracle's own types. Loaded only when one of them is needed.
 */
final class JooqDdl {
  static {
    System.getProperties().putIfAbsent("org.jooq.no-logo", "true");
    System.getProperties().putIfAbsent("org.jooq.no-tips", "true");
  }

  private final DSLContext dsl = DSL.using(SQLDialect.DEFAULT);

  /** A serializable transaction fails on a table with no segment yet, or too low an INITRANS. */
  String table(OwnTable table) {
    return dsl.createTable(name(table.sqlName()))
            .columns(table.fields().stream().map(JooqDdl::field).toList())
            .primaryKey(table.key().stream().map(JooqDdl::name).toArray(Name[]::new))
            .getSQL()
        + " segment creation immediate initrans 3";
  }

  String index(String index) {
    return dsl.createIndex(name(index)).on(name(OwnTable.LOG.sqlName()), name("op_no")).getSQL();
  }

  /** ORDER keeps one row's changes in sequence across the instances of a cluster. */
  String sequence(String sequence, long first) {
    return dsl.renderInlined(dsl.createSequence(name(sequence)).startWith(first).cache(1000))
        + " order";
  }

  private static Field<Object> field(OwnTable.Field field) {
    String type =
        switch (field.type()) {
          case NUMBER -> "NUMBER(19)";
          // Where lengths count characters, a key of two would be too long for an index.
          case NAME -> "VARCHAR2(1000 BYTE)";
          case TEXT -> "CLOB";
        };
    return DSL.field(name(field.name()), DefaultDataType.getDefaultDataType(type));
  }

  private static Name name(String name) {
    return DSL.unquotedName(name.toUpperCase(Locale.ROOT));
  }
}

package com.dbw.postgres.internal.wal.catalog;

import java.util.List;

/** The catalogs that mining follows, and the columns that it needs of each. */
public enum SystemCatalog {
  PG_CLASS(
      1259,
      "oid relname relnamespace relkind reltablespace relfilenode reltoastrelid relrewrite relispartition relpersistence"),
  PG_ATTRIBUTE(
      1249,
      "attrelid attnum attname atttypid attlen attalign attisdropped attgenerated attmissingval"),
  PG_ENUM(3501, "oid enumlabel"),
  PG_NAMESPACE(2615, "oid nspname"),
  PG_INHERITS(2611, "inhrelid inhparent"),
  PG_INDEX(2610, "indrelid indisprimary indnkeyatts indkey");

  private final long oid;
  private final String columns;

  SystemCatalog(long oid, String columns) {
    this.oid = oid;
    this.columns = columns;
  }

  long oid() {
    return oid;
  }

  /** Returns the columns, the key first. Saved dictionaries depend on their order. */
  List<String> columns() {
    return List.of(columns.split(" ", -1));
  }

  /** Returns one number for a row. The attribute is 0 except in pg_attribute. */
  long key(long id, int attribute) {
    return oid << 48 | id << 16 | attribute;
  }
}

package com.dbw.postgres.internal.catalog;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.spi.SqlValues;
import java.util.List;

/**
 * A table, partition or view, as the catalog had it when it was read.
 *
 * @param id its OID
 * @param parents the OIDs of its partitioned table, or of the tables that it inherits from directly
 * @param owner quoted if need be
 * @param owned whether this role has its owner's rights, and may use its schema
 * @param key the names of the primary key's columns, in key order; empty without one
 * @param filledByCopy whether {@code dbw copy} has marked it as its own
 * @param ofTool whether it belongs to an extension or another tool, and not to the application
 */
public record Relation(
    String id,
    TableName name,
    Kind kind,
    boolean isPartition,
    List<String> parents,
    String owner,
    boolean owned,
    List<Attribute> columns,
    List<String> key,
    boolean keyIsDeferrable,
    boolean filledByCopy,
    boolean ofTool) {

  /** What {@code pg_class.relkind} says. */
  public enum Kind {
    TABLE,
    PARTITIONED,
    FOREIGN,
    /** Plain or materialized. */
    VIEW
  }

  /**
   * A column. Types that are not built in are named with their schema.
   *
   * @param number its {@code attnum}
   * @param type its declared type, as SQL, without a length or precision
   * @param baseType the same, or for a domain the type beneath it
   * @param generated {@code s} if stored, {@code v} if virtual, else empty
   * @param identity {@code a} if always, {@code d} if by default, else empty
   */
  public record Attribute(
      int number,
      String name,
      int typeId,
      String type,
      String baseType,
      String generated,
      String identity) {

    public Column column() {
      return SqlValues.column(name, baseType, number);
    }
  }

  public List<String> columnNames() {
    return columns.stream().map(Attribute::name).toList();
  }

  /** Returns it as capture would describe it now. */
  public Table table() {
    return new Table(
        id,
        name,
        columns.stream().map(Attribute::column).toList(),
        key.stream().map(columnNames()::indexOf).toList());
  }
}

package com.dbw.postgres.internal.undo;

import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.spi.Replayer.Cascade;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a script must know about the tables that it writes to. A partitioned table stands for its
 * partitions.
 */
public record Schema(Map<TableName, Relation> tables, List<ForeignKey> foreignKeys) {

  /** Returns the foreign keys that have an action. */
  public List<Cascade> cascades() {
    return foreignKeys.stream()
        .filter(key -> key.actsOnDelete || key.actsOnUpdate)
        .map(
            key ->
                new Cascade(
                    key.parent,
                    key.parentColumns,
                    key.child,
                    key.childColumns,
                    // An update that moves a row to another partition is logged as a delete.
                    key.actsOnDelete || mayBePartitioned(key.parent),
                    key.actsOnUpdate,
                    mayBePartitioned(key.child)))
        .toList();
  }

  private boolean mayBePartitioned(TableName name) {
    Relation table = tables.get(name);
    return table == null || table.partitioned;
  }

  /**
   * A table.
   *
   * @param key the columns of its primary key, unless that is deferrable and so not always unique
   * @param signature of its columns, foreign keys and triggers, to notice changes after printing
   */
  public record Relation(
      TableName name,
      boolean partitioned,
      List<Attribute> columns,
      List<String> key,
      List<Switch> switches,
      long signature) {}

  /**
   * A column.
   *
   * @param type as a cast needs it, without a length
   * @param baseType as in {@link com.dbw.Column#type()}
   */
  public record Attribute(
      String name, String type, String baseType, boolean generated, boolean alwaysIdentity) {}

  /**
   * A trigger, a rule or forced row security, which must be off while rows are put back.
   *
   * @param kinds the statements that it affects; empty for one that affects reading too
   * @param perStatement whether it acts even on a statement that finds no row
   */
  public record Switch(Set<Operation.Kind> kinds, boolean perStatement, String off, String on) {}

  /**
   * A foreign key from {@code child} to {@code parent}.
   *
   * @param holder the child, or the partition of it that has the constraint
   * @param equalities the operator for each column, with the parent's value on its left
   * @param actsOnDelete whether a parent's delete cascades, or sets null or a default
   * @param temporal whether its last column is a period, which several parents may cover together
   */
  public record ForeignKey(
      String name,
      TableName holder,
      TableName child,
      List<String> childColumns,
      TableName parent,
      List<String> parentColumns,
      List<String> equalities,
      boolean actsOnDelete,
      boolean actsOnUpdate,
      boolean validated,
      boolean temporal,
      String definition,
      @Nullable String comment) {}
}

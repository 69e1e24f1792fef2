package com.dbw.postgres.internal.undo;

import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.spi.Replayer.Cascade;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a script must know about the tables that it writes to. A partitioned table stands for its
 * partitions.
 */
public record Schema(Map<TableName, Relation> tables, List<ForeignKey> foreignKeys) {

  /** Returns the foreign keys as the check of cascades needs them. */
  public List<Cascade> cascades() {
    return foreignKeys.stream()
        .map(
            key ->
                new Cascade(
                    key.parent,
                    key.parentColumns,
                    key.child,
                    key.childColumns,
                    // An update that moves a row to another partition is logged as a delete.
                    key.actsOnDelete || (key.actsOnUpdate && mayBePartitioned(key.parent)),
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
   * @param uniqueIndexes those that are checked row by row, and exclusion constraints
   * @param canStage whether the role may create a temporary table
   */
  public record Relation(
      TableName name,
      boolean partitioned,
      List<Attribute> columns,
      List<String> key,
      List<Switch> switches,
      long signature,
      List<UniqueIndex> uniqueIndexes,
      boolean canStage) {

    /** A dictionary that an earlier release saved knows no index but the primary key. */
    public Relation(
        TableName name,
        boolean partitioned,
        List<Attribute> columns,
        List<String> key,
        List<Switch> switches,
        long signature,
        @Nullable List<UniqueIndex> uniqueIndexes,
        boolean canStage) {
      this.name = name;
      this.partitioned = partitioned;
      this.columns = columns;
      this.key = key;
      this.switches = switches;
      this.signature = signature;
      this.uniqueIndexes =
          uniqueIndexes != null
              ? uniqueIndexes
              : key.isEmpty() ? List.of() : List.of(new UniqueIndex(key, key));
      this.canStage = canStage;
    }
  }

  /**
   * An index under which two rows can conflict.
   *
   * @param used the columns that its key, its expressions and its condition read
   * @param compared the columns in which two rows must be equal, and not NULL, to conflict
   */
  public record UniqueIndex(List<String> used, List<String> compared) {}

  /**
   * A column.
   *
   * @param type as a cast needs it, without a length
   * @param baseType as in {@link com.dbw.Column#type()}
   * @param largeObjects {@code lo} if it is declared to refer to large objects, {@code oid} if it
   *     may, or null
   */
  public record Attribute(
      String name,
      String type,
      String baseType,
      boolean generated,
      boolean alwaysIdentity,
      @Nullable String largeObjects) {}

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
      @Nullable String comment) {
    private static final Pattern ONLY_DEFERRABLE =
        Pattern.compile("\\)( MATCH FULL)? DEFERRABLE( INITIALLY DEFERRED)?( NOT VALID)?$");

    /** Tells whether all that it does can be deferred to the commit. RESTRICT cannot. */
    boolean canWait() {
      return !actsOnDelete && !actsOnUpdate && ONLY_DEFERRABLE.matcher(definition).find();
    }

    /** Of its columns on one side, returns those that match by being equal, as no period does. */
    List<String> comparedOf(List<String> columns) {
      return temporal ? columns.subList(0, columns.size() - 1) : columns;
    }

    boolean uses(Relation table, Attribute column) {
      return (child.equals(table.name) && childColumns.contains(column.name))
          || (parent.equals(table.name) && parentColumns.contains(column.name));
    }

    /** Returns the condition that one column of a child's row refers to a parent's value. */
    String refers(int position, String parentValue, String childAlias) {
      String column = childAlias + "." + Quote.name(childColumns.get(position));
      return parentValue + " " + equalities.get(position) + " " + column;
    }
  }
}

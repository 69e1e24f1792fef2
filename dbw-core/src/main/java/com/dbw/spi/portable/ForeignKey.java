package com.dbw.spi.portable;

import com.dbw.Operation.Kind;
import com.dbw.TableName;
import java.util.List;

/**
 * A foreign key that is in force.
 *
 * @param actsOnDelete whether a parent's delete changes or deletes the rows that refer to it
 * @param actsOnUpdate whether a change of the parent's columns does
 * @param cascadesUpdate whether it then gives them the parent's new values
 */
public record ForeignKey(
    TableName child,
    List<String> childColumns,
    TableName parent,
    List<String> parentColumns,
    boolean actsOnDelete,
    boolean actsOnUpdate,
    boolean cascadesUpdate) {

  /** Tells whether a kind of statement on the parent may change the child. */
  public boolean actsOn(Kind kind) {
    return kind == Kind.DELETE ? actsOnDelete : kind == Kind.UPDATE && actsOnUpdate;
  }
}

package com.dbw.web.internal.view;

import com.dbw.Operation;
import com.dbw.Row;
import org.jspecify.annotations.Nullable;

/** Where the parts of a row lead. A report has no links, so each may be null. */
public interface Links {
  Links NONE = new Links() {};

  /** Returns the address of one operation. */
  default @Nullable String operation(Operation operation, Detail detail) {
    return null;
  }

  /** Returns the address that previews the undo of one operation. */
  default @Nullable String undo(Operation operation) {
    return null;
  }

  /** Returns the address of a row's life. */
  default @Nullable String row(Row row) {
    return null;
  }

  /** Returns the address of the row to which a column's foreign key refers. */
  default @Nullable String reference(Row row, int position) {
    return null;
  }
}

package com.dbw.render;

import com.dbw.Operation;
import com.dbw.Summary;
import com.dbw.TableName;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Draws a transaction's operations, but only the first and last few of a long run from one table.
 */
final class RunFolder {
  private static final int HEAD = 5;
  private static final int TAIL = 2;

  /** A run that ends with no more than this after its head is not worth folding. */
  private static final int WINDOW = 5;

  private final Page page;
  private final OperationView view;
  private final ArrayDeque<Operation> held = new ArrayDeque<>();
  private @Nullable TableName table;
  private int drawn;
  private Summary hidden = new Summary();
  private long firstHidden;
  private long lastHidden;

  RunFolder(Page page, OperationView view) {
    this.page = page;
    this.view = view;
  }

  void add(Operation operation) {
    // A truncate is always shown.
    if (!operation.table().name().equals(table) || operation.kind() == Operation.Kind.TRUNCATE) {
      endRun();
      table = operation.table().name();
    }
    if (drawn < HEAD) {
      drawn++;
      view.draw(operation, true);
      return;
    }
    held.add(operation);
    if (held.size() > WINDOW) {
      hide(held.remove());
    }
  }

  /** Draws all that is held back. */
  void endRun() {
    if (table != null && hidden.total() > 0) {
      while (held.size() > TAIL) {
        hide(held.remove());
      }
      String what = "Folded: " + hidden.describe(table) + " in " + Labels.of(table);
      String how = "--no " + firstHidden + ".." + lastHidden + " --no-fold shows them";
      page.rule(Color.CHANGE, '~', what + Page.SEPARATOR + how);
      hidden = new Summary();
    }
    while (!held.isEmpty()) {
      view.draw(held.remove(), true);
    }
    table = null;
    drawn = 0;
  }

  private void hide(Operation operation) {
    if (hidden.total() == 0) {
      firstHidden = operation.no();
    }
    lastHidden = operation.no();
    hidden.add(operation);
    view.skip(operation);
  }
}

package com.dbw.render;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Transaction;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The format for people: each row as a small table, in UTF-8. Notices other than schema changes are
 * left to the caller. A failing stream gives an {@link UncheckedIOException}.
 *
 * <p>A transaction's first operation is held back until it is known whether a frame is needed, and
 * folding holds back a few more. {@link #endTransaction()} releases them all.
 */
public final class TextFormat implements Output {
  private final Page page;
  private final OperationView view;
  private final @Nullable RunFolder folder;
  private final SchemaChangeView schemaView;

  /** Schema changes after an operation. What comes next tells whether they belong in its frame. */
  private final List<Notice> heldChanges = new ArrayList<>();

  private @Nullable Operation first;

  /** What the open frame holds so far; null outside one. */
  private @Nullable Summary framed;

  public TextFormat(OutputStream stream, Style style) {
    page = new Page(stream, style);
    view = new OperationView(page, style);
    schemaView = new SchemaChangeView(page, style);
    folder = style.fold() ? new RunFolder(page, view) : null;
  }

  @Override
  public void operation(Operation operation) {
    if (framed == null) {
      if (first == null) {
        first = operation;
        schemaView.endRun();
        return;
      }
      Operation opening = first;
      first = null;
      framed = new Summary();
      view.pause(opening);
      page.rule(Color.FRAME, '=', caption(opening));
      inFrame(opening, framed);
    }
    drawHeldChanges();
    inFrame(operation, framed);
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.SCHEMA) {
      heldChanges.add(notice);
      if (first == null && framed == null) {
        drawHeldChanges();
      }
    }
  }

  @Override
  public void endTransaction() {
    if (first != null) {
      view.draw(first, false);
      first = null;
    } else if (framed != null) {
      if (folder != null) {
        folder.endRun();
      }
      StringBuilder counts = new StringBuilder(framed.describe());
      for (TableName table : framed.counts().keySet()) {
        counts.append(Page.SEPARATOR).append(Labels.of(table)).append(": ");
        counts.append(framed.describe(table));
      }
      page.rule(Color.FRAME, '=', counts.toString());
      framed = null;
    }
    drawHeldChanges();
  }

  /** Writes the counts of a summary, one table to a line, and flushes. */
  public void summary(Summary summary) {
    endTransaction();
    page.rule(Color.BOLD, '=', "Summary: " + summary.describe());
    int widest = 0;
    for (TableName table : summary.counts().keySet()) {
      widest = Math.max(widest, TerminalText.width(Labels.of(table)));
    }
    for (TableName table : summary.counts().keySet()) {
      String name = Labels.of(table);
      int padding = Math.max(0, Math.min(widest, page.width / 2) - TerminalText.width(name));
      page.paragraph(
          Color.PLAIN, "  ", "    ", name + " ".repeat(padding + 2) + summary.describe(table));
    }
    flush();
  }

  @Override
  public void flush() {
    page.lines.flush();
  }

  @Override
  public void finish() {
    endTransaction();
    flush();
  }

  private void inFrame(Operation operation, Summary counts) {
    counts.add(operation);
    schemaView.endRun();
    if (folder != null) {
      folder.add(operation);
    } else {
      view.draw(operation, true);
    }
  }

  private void drawHeldChanges() {
    if (!heldChanges.isEmpty()) {
      if (folder != null) {
        folder.endRun();
      }
      heldChanges.forEach(schemaView::draw);
      heldChanges.clear();
    }
  }

  private static String caption(Operation opening) {
    Transaction transaction = opening.transaction();
    return (opening.found()
            ? "Rows found by dbw" + Page.SEPARATOR + "its transaction "
            : "Transaction ")
        + TerminalText.escape(transaction.id())
        + Labels.fact("user ", transaction.user())
        + Labels.fact("application ", transaction.app())
        + Labels.fact("tag ", transaction.tag());
  }
}

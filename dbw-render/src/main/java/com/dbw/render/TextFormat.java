package com.dbw.render;

import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.TableName;
import com.dbw.Transaction;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The format for people: each row as a small table, in UTF-8. Notices are left to the caller. A
 * failing stream gives an {@link UncheckedIOException}.
 *
 * <p>A transaction's first operation is held back until it is known whether a frame is needed, and
 * folding holds back a few more. {@link #endTransaction()} releases them all.
 */
public final class TextFormat implements Output {
  private final Page page;
  private final OperationView view;
  private final @Nullable RunFolder folder;
  private @Nullable Operation first;

  /** What the open frame holds so far; null outside one. */
  private @Nullable Summary framed;

  public TextFormat(OutputStream stream, Style style) {
    page = new Page(stream, style);
    view = new OperationView(page, style);
    folder = style.fold() ? new RunFolder(page, view) : null;
  }

  @Override
  public void operation(Operation operation) {
    if (framed == null) {
      if (first == null) {
        first = operation;
        return;
      }
      Operation opening = first;
      first = null;
      framed = new Summary();
      view.pause(opening);
      page.rule(Color.FRAME, '=', caption(opening.transaction()));
      inFrame(opening, framed);
    }
    inFrame(operation, framed);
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
      StringBuilder counts = new StringBuilder(total(framed));
      for (TableName table : framed.counts().keySet()) {
        counts.append(Page.SEPARATOR).append(Labels.of(table)).append(": ");
        counts.append(framed.describe(table));
      }
      page.rule(Color.FRAME, '=', counts.toString());
      framed = null;
    }
  }

  /** Writes the counts of a summary, one table to a line, and flushes. */
  public void summary(Summary summary) {
    endTransaction();
    page.rule(
        Color.BOLD, '=', "Summary: " + (summary.total() == 0 ? "no changes" : total(summary)));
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
    if (folder != null) {
      folder.add(operation);
    } else {
      view.draw(operation, true);
    }
  }

  private static String caption(Transaction transaction) {
    return "Transaction "
        + TerminalText.escape(transaction.id())
        + Labels.fact("user ", transaction.user())
        + Labels.fact("application ", transaction.app())
        + Labels.fact("tag ", transaction.tag());
  }

  private static String total(Summary summary) {
    return summary.total() + (summary.total() == 1 ? " operation" : " operations");
  }
}

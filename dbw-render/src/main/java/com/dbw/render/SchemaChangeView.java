package com.dbw.render;

import com.dbw.Notice;
import org.jspecify.annotations.Nullable;

/** Draws schema changes. Those of one moment share a heading. */
final class SchemaChangeView {
  private final Page page;
  private final Style style;
  private final Timestamps timestamps;

  /** The heading above the last line of the page, if that line is a schema change's. */
  private @Nullable String heading;

  SchemaChangeView(Page page, Style style) {
    this.page = page;
    this.style = style;
    this.timestamps = Timestamps.local(style.zone());
  }

  void draw(Notice change) {
    StringBuilder caption = new StringBuilder("Schema change" + Page.SEPARATOR);
    if (style.severalDatabases()) {
      caption.append(Labels.of(change.database())).append(Page.SEPARATOR);
    }
    timestamps.append(caption, change.at());
    if (!caption.toString().equals(heading)) {
      heading = caption.toString();
      page.rule(Color.CHANGE, '*', heading);
    }
    String margin = " ";
    for (String clause : Labels.of(change).split("(?<=;) ", -1)) {
      page.paragraph(Color.BOLD, margin, "     ", clause);
      margin = "   ";
    }
  }

  /** Says that something else is drawn next, so that a later change needs its own heading. */
  void endRun() {
    heading = null;
  }
}

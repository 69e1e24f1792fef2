package com.dbw.web.internal.view;

import com.dbw.Notice;
import com.dbw.render.Labels;
import java.util.Locale;

/** A gap, a schema change or another notice. */
public record NoticeView(String kind, String caption, String message) {

  /** Describes a notice. */
  public static NoticeView of(Notice notice) {
    String caption =
        switch (notice.kind()) {
          case GAP -> "Gap";
          case SCHEMA -> "Schema change";
          case WATCH, STATUS -> "Note";
        };
    return new NoticeView(
        notice.kind().name().toLowerCase(Locale.ROOT), caption, Labels.of(notice));
  }
}

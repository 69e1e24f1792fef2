package com.dbw.render;

import com.dbw.Database;
import com.dbw.Timeline;
import java.io.OutputStream;

/** Writes the entries of a {@link Timeline}, one on each line. */
public interface LogFormat {
  /** Returns the format for people. */
  static LogFormat text(OutputStream stream, Style style) {
    return new TextLog(stream, style);
  }

  /** Returns the format for programs, which leaves out marks. */
  static LogFormat json(OutputStream stream) {
    return new JsonLog(stream);
  }

  /** Takes the next entry. */
  void entry(Database database, Timeline.Entry entry);

  /** Passes on what is buffered. */
  void flush();
}

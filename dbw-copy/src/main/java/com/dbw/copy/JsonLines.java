package com.dbw.copy;

import com.dbw.DbwException;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** A file or stream of foreign events. */
final class JsonLines extends EventSource {
  private final String name;
  private final Opener opener;

  interface Opener {
    InputStream open() throws IOException;
  }

  JsonLines(String name, Opener opener) {
    this.name = name;
    this.opener = opener;
  }

  @Override
  String name() {
    return name;
  }

  @Override
  List<Runnable> start(CopyContext context) {
    ForeignEvents events = new ForeignEvents(context, name);
    return List.of(() -> read(events));
  }

  private void read(ForeignEvents events) {
    try (InputStream stream = opener.open()) {
      LineReader lines = new LineReader(stream, name);
      while (lines.next()) {
        if (!lines.isBlank()) {
          events.take(EventLine.read(lines), lines);
        }
      }
    } catch (IOException e) {
      throw new DbwException(
          "Cannot read %s: %s. Start the copy again to resume.".formatted(name, e.getMessage()), e);
    }
  }
}

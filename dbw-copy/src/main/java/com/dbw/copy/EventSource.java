package com.dbw.copy;

import com.dbw.UsageException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Where a {@link Copy} gets its events: foreign ones from here, operations from {@link Databases}.
 */
public abstract sealed class EventSource permits Databases, EventService, JsonLines {
  EventSource() {}

  /** JSON Lines in a file. The copy ends with it. */
  public static EventSource file(Path file) {
    if (!Files.isReadable(file) || Files.isDirectory(file)) {
      throw new UsageException(
          "%s is not a file that dbw can read. Check the path.".formatted(file));
    }
    return new JsonLines(file.toString(), () -> Files.newInputStream(file));
  }

  /** JSON Lines in a stream, which messages call by a name. The copy closes it at its end. */
  public static EventSource stream(InputStream stream, String name) {
    return new JsonLines(name, () -> stream);
  }

  /** An ActyxOS v1 event service, by the URL that comes before {@code v1/events/subscribe}. */
  public static EventSource service(String url) {
    return new EventService(url);
  }

  /** Returns what messages call it. */
  abstract String name();

  /** Gets ready, and returns the readers. Each gets a thread, which is interrupted at the end. */
  abstract List<Runnable> start(CopyContext context);
}

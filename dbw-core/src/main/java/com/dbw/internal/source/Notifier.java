package com.dbw.internal.source;

import com.dbw.Database;
import com.dbw.Notice;
import java.util.function.Consumer;

/** Turns the messages of one source into notices. */
public record Notifier(Database database, Consumer<Notice> listener) {

  public void tell(Notice.Cause cause, String message) {
    listener.accept(Notice.now(database, cause, null, message));
  }

  /** Returns what takes messages that all have one cause. */
  public Consumer<String> of(Notice.Cause cause) {
    return message -> tell(cause, message);
  }
}

package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import org.jspecify.annotations.Nullable;

/** Passes each foreign line on as an event or a reject, unless no subscription wants it. */
final class ForeignEvents {
  private final CopyContext context;
  private final String origin;

  ForeignEvents(CopyContext context, String origin) {
    this.context = context;
    this.origin = origin;
  }

  /** Returns the event, if it has passed one on. The table skips those that it has. */
  @Nullable Entry take(EventLine line, LineReader at) {
    if (line instanceof EventLine.Event found) {
      Entry event = found.entry();
      if (context
          .settings()
          .subscriptions()
          .match(event.source(), event.semantics(), event.name())) {
        context.batches().add(event);
        return event;
      }
    } else {
      String reason =
          line instanceof EventLine.Malformed bad ? bad.reason() : "it is an error report";
      context.batches().reject(new Reject(origin + ", line " + at.number(), reason, at.content()));
    }
    return null;
  }
}

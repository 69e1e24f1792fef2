package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Decides what becomes of each foreign line: copied, left out, skipped or rejected. */
final class ForeignEvents {
  private final Intake intake;
  private final String origin;
  private final Map<String, Long> copied;
  private final Map<String, Long> read = new HashMap<>();

  ForeignEvents(Intake intake, String origin) {
    this.intake = intake;
    this.origin = origin;
    this.copied = intake.settings().fromStart() ? Map.of() : intake.destination().table().highest();
  }

  void take(EventLine line, LineReader at) {
    if (line instanceof EventLine.Event found) {
      take(found.entry());
    } else {
      String reason =
          line instanceof EventLine.Malformed bad ? bad.reason() : "it is an error report";
      intake.batches().reject(new Reject(origin + ", line " + at.number(), reason, at.content()));
    }
  }

  private void take(Entry event) {
    if (!intake.settings().subscriptions().match(event.source(), event.semantics(), event.name())) {
      return;
    }
    Long before = read.get(event.source());
    if (before == null || before < event.psn()) {
      read.put(event.source(), event.psn());
      // An event out of order is never skipped: an earlier run may have died before reaching it.
      Long highest = copied.get(event.source());
      if (highest != null && event.psn() <= highest) {
        intake.skips().increment();
        return;
      }
    }
    intake.batches().add(event);
  }

  /** Returns each source's last offset that is stored, or on its way to the table. */
  Map<String, Long> offsets() {
    Map<String, Long> offsets = new TreeMap<>(copied);
    read.forEach((source, offset) -> offsets.merge(source, offset, Math::max));
    return offsets;
  }
}

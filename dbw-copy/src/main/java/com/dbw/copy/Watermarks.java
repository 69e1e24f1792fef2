package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Entry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The highest psn that this run has committed for each source. A restore or a failover can wind the
 * table back. Writing on would then leave a hole below its highest psn, where no restart looks.
 */
final class Watermarks {
  /** Shorter than the pause after any lost connection. A busy copy need not look. */
  private static final Duration LULL = Duration.ofMillis(400);

  private final Map<String, Long> committed = new HashMap<>();
  private long lastSure = System.nanoTime();

  void raise(List<Entry> stored) {
    for (Entry event : stored) {
      committed.merge(event.source(), event.psn(), Math::max);
    }
    lastSure = System.nanoTime();
  }

  /** A source with no rows left is taken to have been cleared on purpose. */
  void check(EventTable table) {
    if (committed.isEmpty() || System.nanoTime() - lastSure < LULL.toNanos()) {
      return;
    }
    table
        .highest()
        .forEach(
            (source, psn) -> {
              if (psn < committed.getOrDefault(source, psn)) {
                throw new DbwException(
                    ("Table %s has lost the events of source %.200s after psn %d, as in a restore"
                            + " or a failover. Start the copy again, which resumes from there.")
                        .formatted(table.name(), source, psn));
              }
            });
    lastSure = System.nanoTime();
  }
}

package com.dbw.copy;

import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Checkpoint;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Stamp;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How far a copy has come. Thread-safe.
 *
 * <p>The table's highest psn cannot tell: after a copy of table A has stored No. 9, a copy of table
 * B may still lack No. 5. So each filter has its own checkpoint in each source. A checkpoint is
 * saved after its events, and may lag: the next run then reads some events again, and skips them.
 *
 * <p>A watermark is the highest psn that this copy has committed for a source. Each batch checks
 * that this row is still there. Otherwise, if a failover took 91 to 100 out of the table, the copy
 * would go on with 101, and its checkpoint would pass the hole.
 */
final class Progress {
  private final Destination destination;
  private final Consumer<String> messages;
  private final Map<String, Long> watermarks = new HashMap<>();
  private volatile boolean lacksRights;

  Progress(Destination destination, Consumer<String> messages) {
    this.destination = destination;
    this.messages = messages;
  }

  /** Returns the id under which a filter's checkpoints are stored. */
  static String filterId(List<?> parts) {
    return UUID.nameUUIDFromBytes(parts.toString().getBytes(StandardCharsets.UTF_8)).toString();
  }

  /**
   * Returns the checkpoints of all copies into the table, or nothing if this role can have none.
   */
  Optional<List<Checkpoint>> checkpoints() {
    Optional<List<Checkpoint>> all = destination.call(EventTable::checkpoints);
    if (all.isEmpty() && !lacksRights) {
      messages.accept(
          ("This role may not create or write %s. So each start reads all events again, and cannot"
                  + " tell whether deleted ones were copied. Grant it the right.")
              .formatted(destination.table().checkpointsName()));
    }
    lacksRights = all.isEmpty();
    return all;
  }

  /** Notes that this run relies on what an earlier one stored. */
  synchronized void resume(Checkpoint checkpoint) {
    Long watermark = checkpoint.watermark();
    if (watermark != null) {
      watermarks.merge(checkpoint.source(), watermark, Math::max);
    }
  }

  /** Notes that events are committed. */
  synchronized void committed(List<Entry> events) {
    for (Entry event : events) {
      watermarks.merge(event.source(), event.psn(), Math::max);
    }
  }

  /** Returns the watermarks of some events' sources. */
  synchronized Map<String, Long> watermarks(List<Entry> events) {
    Map<String, Long> some = new HashMap<>();
    events.forEach(event -> some.computeIfAbsent(event.source(), watermarks::get));
    return some;
  }

  /** Stores a checkpoint. All events up to it must be committed. */
  void save(EventTable table, Position position) {
    if (!lacksRights) {
      table.save(
          new Checkpoint(
              position.source(),
              position.filter(),
              position.stamp(),
              watermark(position.source())));
    }
  }

  private synchronized @Nullable Long watermark(String source) {
    return watermarks.get(source);
  }

  /** How far a reader has read in a source. */
  record Position(String source, String filter, Stamp stamp) {}
}

package com.dbw.copy;

import com.dbw.Operation;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Checkpoint;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Stamp;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * One database's history for as long as each number means one operation, and its {@code source}:
 * {@code shop@installation-lineage}. Restore a dump made at No. 80 when the history is at No. 100,
 * and No. 81 is given out a second time. That starts a new timeline, which shares No. 1 to 80 with
 * the old one.
 *
 * @param after the number after which reading starts
 * @param reportedThrough the number up to which an earlier run has reported the gaps, or -1
 * @param relatives the highest psn of each other timeline of this installation
 */
record Timeline(
    String source, String lineage, long after, long reportedThrough, Map<String, Long> relatives) {

  /** Compares a history with what the table has of it, for a copy with some filter. */
  static Timeline find(String database, String filter, AuditLog log, CopyContext context) {
    Destination destination = context.destination();
    Optional<List<Checkpoint>> checkpoints = context.progress().checkpoints();
    // The table first: another copy may store numbers beyond an extent that was taken before.
    Map<String, Long> relatives = new HashMap<>(destination.call(EventTable::highest));
    Extent extent = log.advance();
    String family = database + "@" + id(extent.installation()) + "-";
    relatives.keySet().removeIf(source -> !source.startsWith(family));
    String base = family + id(extent.lineage());
    int suffix = 1;
    while (relatives.containsKey(name(base, suffix + 1))) {
      suffix++;
    }
    // A restore from files, or a failover, winds the history back and keeps the lineage.
    // Each such timeline gets the next suffix: .2, .3.
    Long head = relatives.get(name(base, suffix));
    if (head != null) {
      List<String> own = List.of(name(base, suffix));
      Set<Stamp> last = destination.call(table -> table.stamps(own, new Range(head, head)));
      suffix += last.stream().allMatch(stamp -> holds(log, extent, stamp)) ? 0 : 1;
    }
    String source = name(base, suffix);
    List<Checkpoint> ofFamily =
        checkpoints.orElse(List.of()).stream().filter(c -> c.source().startsWith(family)).toList();
    Optional<Checkpoint> own =
        ofFamily.stream()
            .filter(c -> c.source().equals(source) && c.filter().equals(filter))
            .filter(c -> holds(log, extent, c.position()))
            .findAny();
    own.ifPresent(context.progress()::resume);

    // How far this filter is known to have been copied.
    long deleted = extent.stored().first() - 1;
    long copied;
    if (own.isPresent()) {
      copied = own.get().position().psn();
    } else if (ofFamily.isEmpty()) {
      // No checkpoints, as after dbw 0.1.0. The highest psn is all there is to go by.
      long ifEmpty = checkpoints.isPresent() ? -1 : deleted;
      copied = relatives.getOrDefault(source, highest(relatives.values(), ifEmpty));
    } else {
      List<Long> positions =
          ofFamily.stream()
              .filter(c -> c.filter().equals(filter))
              .map(c -> c.position().psn())
              .toList();
      copied = highest(positions, -1);
    }
    if (own.isEmpty() && head == null && !relatives.isEmpty()) {
      copied = Math.min(copied, extent.lineageStart()); // later numbers were another timeline's
    }

    // Without a checkpoint, all that is stored is read again. Of the deleted operations, the reader
    // reports those after its start as a gap, so it starts at the first that the table may lack.
    boolean resumes = own.isPresent() && !context.settings().fromStart();
    long start = Math.max(0, resumes ? copied : Math.min(copied, deleted));
    long after =
        start >= deleted
            ? start
            : destination.call(table -> table.storedThrough(source, new Range(start + 1, deleted)));
    if (own.isEmpty()) {
      // At once, so that no other copy takes this one's events for those of dbw 0.1.0.
      Progress.Position first = new Progress.Position(source, filter, new Stamp(after, 0));
      destination.call(
          table -> {
            context.progress().save(table, first);
            return true;
          });
    }
    relatives.remove(source);
    return new Timeline(source, extent.lineage(), after, copied, Map.copyOf(relatives));
  }

  /** Tells whether a number still means the same operation, as far as that can be known. */
  static boolean holds(AuditLog log, Extent extent, Stamp stamp) {
    return stamp.psn() <= extent.stored().last()
        && (stamp.timestamp() == 0
            || log.read(new Range(stamp.psn(), stamp.psn()), false).events().stream()
                .allMatch(
                    event -> !(event instanceof Operation found) || stamp(found).equals(stamp)));
  }

  static Stamp stamp(Operation operation) {
    return new Stamp(operation.no(), micros(operation.at()));
  }

  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  /** Returns those of some events, in the order of their numbers, that no other timeline has. */
  List<Entry> withoutShared(List<Entry> events, Destination destination) {
    if (events.isEmpty() || events.get(0).psn() > highest(relatives.values(), 0)) {
      return events;
    }
    Range range = new Range(events.get(0).psn(), events.get(events.size() - 1).psn());
    Set<Stamp> shared = destination.call(table -> table.stamps(relatives.keySet(), range));
    return events.stream()
        .filter(event -> !shared.contains(new Stamp(event.psn(), event.timestamp())))
        .toList();
  }

  private static long highest(Collection<Long> numbers, long otherwise) {
    return numbers.stream().max(Long::compare).orElse(otherwise);
  }

  private static String name(String base, int suffix) {
    return suffix == 1 ? base : base + "." + suffix;
  }

  /** Stored in users' tables: another formula would copy every history again. */
  private static String id(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString().substring(0, 8);
  }
}

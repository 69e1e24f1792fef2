package com.dbw.copy;

import com.dbw.Operation;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Stamp;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * One database's history for as long as each number means one operation, and its {@code source}:
 * {@code shop@installation-lineage}. A restore gives numbers out a second time, so it starts a new
 * branch, which shares its early operations with the installation's other branches.
 *
 * @param after the number after which reading starts
 * @param relatives the highest psn of each other branch of this installation
 */
record Branch(String source, String lineage, long after, Map<String, Long> relatives) {

  /** Compares a history with what the table has of it. */
  static Branch find(String database, AuditLog log, Destination destination, boolean fromStart) {
    // The table first: another copy may store numbers beyond an extent that was taken before.
    Map<String, Long> relatives = new HashMap<>(destination.call(EventTable::highest));
    Extent extent = log.advance();
    String family = database + "@" + id(extent.installation()) + "-";
    relatives.keySet().removeIf(source -> !source.startsWith(family));
    String stem = family + id(extent.lineage());
    int turn = 1;
    while (relatives.containsKey(name(stem, turn + 1))) {
      turn++;
    }
    // A restore from files, or a failover, winds the history back and keeps the lineage.
    Long head = relatives.get(name(stem, turn));
    if (head != null) {
      List<String> own = List.of(name(stem, turn));
      Set<Stamp> last = destination.call(table -> table.stamps(own, new Range(head, head)));
      turn += last.stream().allMatch(stamp -> holds(log, extent, stamp)) ? 0 : 1;
    }
    String source = name(stem, turn);
    Long copied = relatives.remove(source);
    long deleted = extent.stored().first() - 1;
    long known = copied != null ? copied : highest(relatives, deleted);
    long after = copied != null && !fromStart ? copied : Math.min(known, deleted);
    return new Branch(source, extent.lineage(), after, Map.copyOf(relatives));
  }

  /** Tells whether a number still means the same operation, as far as that can be known. */
  static boolean holds(AuditLog log, Extent extent, Stamp stamp) {
    return stamp.psn() <= extent.stored().last()
        && log.read(new Range(stamp.psn(), stamp.psn()), false).events().stream()
            .allMatch(event -> !(event instanceof Operation found) || stamp(found).equals(stamp));
  }

  static Stamp stamp(Operation operation) {
    return new Stamp(operation.no(), micros(operation.at()));
  }

  static long micros(Instant time) {
    return time.getEpochSecond() * 1_000_000 + time.getNano() / 1000;
  }

  /** Returns those of some events, in the order of their numbers, that no other branch has. */
  List<Entry> withoutShared(List<Entry> events, Destination destination) {
    if (events.isEmpty() || events.get(0).psn() > highest(relatives, 0)) {
      return events;
    }
    Range range = new Range(events.get(0).psn(), events.get(events.size() - 1).psn());
    Set<Stamp> shared = destination.call(table -> table.stamps(relatives.keySet(), range));
    return events.stream()
        .filter(event -> !shared.contains(new Stamp(event.psn(), event.timestamp())))
        .toList();
  }

  private static long highest(Map<String, Long> heads, long otherwise) {
    return heads.values().stream().max(Long::compare).orElse(otherwise);
  }

  private static String name(String stem, int turn) {
    return turn == 1 ? stem : stem + "." + turn;
  }

  /** Stored in users' tables: another formula would copy every history again. */
  private static String id(String text) {
    return UUID.nameUUIDFromBytes(text.getBytes(StandardCharsets.UTF_8)).toString().substring(0, 8);
  }
}

package com.dbw.postgres.internal.wal.catalog;

import com.dbw.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the system catalogs as they were at any position of one span of the WAL. A row that
 * the WAL never changes is the dictionary's. Any other is the new version of the last edit before
 * the position, or the old version of the first edit after it.
 */
public final class HistoricCatalog {
  private final CatalogSnapshot snapshot;
  private final long start;
  private final long end;
  private final Map<Long, CatalogRow> saved;
  private final IntPredicate mayBeLater;
  private final List<UnreadChange> unreadChanges;
  private final Map<Long, NavigableMap<Long, Edit>> edits = new HashMap<>();
  private final Set<CatalogRow> editedLabels = new HashSet<>();
  private final TreeSet<Long> unreadOfAllRelations = new TreeSet<>();
  private final TreeSet<Long> positions = new TreeSet<>();

  /** A change to a row of a catalog. A row that is not there is null. */
  record Edit(
      long lsn, int xid, long key, @Nullable CatalogRow before, @Nullable CatalogRow after) {}

  /**
   * A change to the catalog whose rows could not be read.
   *
   * @param relation the OID of the relation that it altered, {@link #ANY} or {@link #NONE}
   */
  record UnreadChange(long lsn, long relation) {
    static final long ANY = 0;
    static final long NONE = -1;
  }

  /**
   * Makes the catalog for the WAL between two positions.
   *
   * @param committed the edits from its start on, in order of commit
   * @param mayBeLater tells whether a transaction may have changed the catalog after the span
   */
  HistoricCatalog(
      CatalogSnapshot snapshot,
      Map<Long, CatalogRow> saved,
      long start,
      long end,
      List<Edit> committed,
      List<UnreadChange> unreadChanges,
      IntPredicate mayBeLater) {
    this.start = start;
    this.end = end;
    this.snapshot = snapshot;
    this.saved = saved;
    this.unreadChanges = unreadChanges;
    this.mayBeLater = mayBeLater;
    for (Edit edit : committed) {
      edits.computeIfAbsent(edit.key, key -> new TreeMap<>()).put(edit.lsn, edit);
      positions.add(edit.lsn);
      CatalogRow catalogRow = saved.get(edit.key);
      if (catalogRow != null && catalogRow.table() == SystemCatalog.PG_ENUM) {
        editedLabels.add(catalogRow);
      }
    }
    for (UnreadChange unreadChange : unreadChanges) {
      positions.add(unreadChange.lsn);
      if (unreadChange.relation == UnreadChange.ANY) {
        unreadOfAllRelations.add(unreadChange.lsn);
      }
    }
  }

  /** Returns the catalog of some rows and of all the edits since, of which none is unread. */
  static HistoricCatalog of(
      CatalogSnapshot snapshot, Map<Long, CatalogRow> rows, List<Edit> edits) {
    return new HistoricCatalog(snapshot, rows, 0, Long.MAX_VALUE, edits, List.of(), xid -> false);
  }

  CatalogSnapshot snapshot() {
    return snapshot;
  }

  /**
   * Returns a row as a change at a position saw it. Altering a table locks it until the commit, so
   * the edit's own position tells whether it came first.
   */
  @Nullable CatalogRow at(SystemCatalog table, long id, int attribute, long lsn) {
    long key = table.key(id, attribute);
    NavigableMap<Long, Edit> history = edits.get(key);
    if (history == null) {
      return saved.get(key);
    }
    Map.Entry<Long, Edit> last = history.floorEntry(lsn);
    Map.Entry<Long, Edit> next = history.higherEntry(lsn);
    if (last != null && (next == null || next.getKey() >= end) && !isOutdated(last.getKey(), lsn)) {
      return last.getValue().after;
    }
    return next != null ? next.getValue().before : saved.get(key);
  }

  /**
   * Tells whether an edit is followed by an unread change that the dictionary already includes. The
   * dictionary's row is then the better one.
   */
  private boolean isOutdated(long edit, long lsn) {
    Long unreadChange = unreadOfAllRelations.higher(edit);
    return unreadChange != null && unreadChange <= Math.min(lsn, snapshot.position());
  }

  @Nullable CatalogRow relation(long oid, long lsn) {
    return at(SystemCatalog.PG_CLASS, oid, 0, lsn);
  }

  List<CatalogRow> attributes(long relation, long lsn) {
    return IntStream.iterate(1, number -> number + 1)
        .mapToObj(number -> at(SystemCatalog.PG_ATTRIBUTE, relation, number, lsn))
        .takeWhile(Objects::nonNull)
        .toList();
  }

  TableName name(CatalogRow relation, long lsn) {
    CatalogRow schema = at(SystemCatalog.PG_NAMESPACE, relation.number("relnamespace"), 0, lsn);
    return new TableName(
        schema == null ? relation.text("relnamespace") : schema.text("nspname"),
        relation.text("relname"));
  }

  /** Returns the topmost table of which a relation is a partition, or else the relation. */
  CatalogRow root(CatalogRow relation, long lsn) {
    List<CatalogRow> ancestry =
        relation.is("relispartition") ? ancestry(relation, lsn) : List.of(relation);
    return ancestry.get(ancestry.size() - 1);
  }

  /** Returns a relation and its ancestors, nearest first. Of several parents, one is known. */
  List<CatalogRow> ancestry(CatalogRow relation, long lsn) {
    List<CatalogRow> ancestry = new ArrayList<>();
    CatalogRow next = relation;
    // Bounded, since a damaged dictionary could hold a cycle.
    while (next != null && ancestry.size() < 1000) {
      ancestry.add(next);
      CatalogRow link = at(SystemCatalog.PG_INHERITS, next.id(), 0, lsn);
      next = link == null ? null : relation(link.number("inhparent"), lsn);
    }
    return ancestry;
  }

  /**
   * Tells whether a row is known only from after the span. Say the files end at noon, a column is
   * renamed at one and the dictionary saved at two: its name at noon cannot be known.
   */
  boolean isOnlyKnownFromAfter(CatalogRow catalogRow) {
    NavigableMap<Long, Edit> history = edits.get(catalogRow.key());
    return history == null ? mayBeLater.test(catalogRow.writer()) : history.firstKey() >= end;
  }

  /**
   * Tells whether a row is known only from before this WAL. The dictionary is then older, and the
   * row may have changed in the WAL between them, which is not at hand.
   */
  boolean isOnlyKnownFromBefore(CatalogRow row) {
    NavigableMap<Long, Edit> history = edits.get(row.key());
    return snapshot.position() < start && (history == null || history.lastKey() < start);
  }

  /**
   * Tells whether an unreadable change to a relation lies between a position and the dictionary.
   */
  boolean hasUnreadChange(long relation, long lsn) {
    return unreadChanges.stream()
        .anyMatch(
            unreadChange ->
                (unreadChange.relation == UnreadChange.ANY || unreadChange.relation == relation)
                    && (lsn < unreadChange.lsn) != (snapshot.position() < unreadChange.lsn));
  }

  /** Tells whether an enum's label was not the dictionary's at a position. */
  boolean hasOtherLabels(long lsn) {
    for (CatalogRow label : editedLabels) {
      CatalogRow then = at(SystemCatalog.PG_ENUM, label.id(), 0, lsn);
      if (then != null && !then.values().equals(label.values())) {
        return true;
      }
    }
    return false;
  }

  /** Returns the position of the last edit up to a position. Nothing changes until the next. */
  long editAtOrBefore(long lsn) {
    return Objects.requireNonNullElse(positions.floor(lsn), 0L);
  }

  long editAfter(long lsn) {
    return Objects.requireNonNullElse(positions.higher(lsn), Long.MAX_VALUE);
  }
}

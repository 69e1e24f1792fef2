package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot.StoredType;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Blur;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.value.FieldLayout;
import com.dbw.postgres.internal.wal.value.Tuple;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Collects the changes to the catalog, whose tables are logged like any other. */
public final class CatalogHistory implements HeapDecoder.Listener {
  private static final Set<String> KINDS = Set.of("r", "p", "t", "m", "c");

  private final CatalogSnapshot snapshot;
  private final HistoricCatalog plain;
  private final Map<Long, CatalogRow> saved = new HashMap<>();
  private final Map<Long, StoredType> types = new HashMap<>();
  private final Map<Long, Layout> layouts = new HashMap<>();
  private final Set<Long> ignored = new HashSet<>();
  private final Map<Integer, List<Edit>> open = new HashMap<>();
  private final Map<Integer, List<Blur>> unread = new HashMap<>();
  private final List<Edit> edits = new ArrayList<>();
  private final List<Blur> blurs = new ArrayList<>();
  private final Map<SystemCatalog, Blur> arrivals = new EnumMap<>(SystemCatalog.class);
  private long lastFile = -1;
  private HeapDecoder.Use lastUse = HeapDecoder.Use.NONE;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Layout(SystemCatalog table, FieldLayout[] fields, List<Integer> indexes) {}

  public CatalogHistory(CatalogSnapshot snapshot) {
    this.snapshot = snapshot;
    snapshot.facts().forEach(fact -> saved.put(fact.key(), fact));
    snapshot.types().forEach(type -> types.put(type.oid(), type));
    this.plain = new HistoricCatalog(snapshot, saved, 0, 0, List.of(), List.of(), xid -> false);
    for (SystemCatalog table : SystemCatalog.values()) {
      List<CatalogRow> attributes = plain.attributes(table.oid(), 0);
      List<String> names = attributes.stream().map(each -> each.text("attname")).toList();
      Layout layout =
          new Layout(
              table,
              new ColumnDecoders(types, plain, 0).fields(attributes),
              table.columns().stream().map(names::indexOf).toList());
      layouts.put(snapshot.file(Objects.requireNonNull(plain.relation(table.oid(), 0))), layout);
      // Where it was until a VACUUM FULL first moved it.
      layouts.put(WalRecord.file(snapshot.tablespace(), table.oid()), layout);
    }
  }

  /** Returns the names of the dictionary's own tables. */
  public List<TableName> tables() {
    return snapshot.facts().stream()
        .filter(
            fact ->
                fact.table() == SystemCatalog.PG_CLASS && fact.id() >= RelationFiles.FIRST_USER_OID)
        .map(relation -> plain.name(relation, 0))
        .toList();
  }

  @Override
  public HeapDecoder.Use use(long file) {
    if (file != lastFile) {
      lastFile = file;
      lastUse = layouts.containsKey(file) ? HeapDecoder.Use.ROWS : HeapDecoder.Use.NONE;
    }
    return lastUse;
  }

  @Override
  public void changed(WalRecord record, Change change) {
    Layout layout = Objects.requireNonNull(layouts.get(change.file()));
    CatalogRow before = fact(layout, change.before(), 0);
    CatalogRow after = fact(layout, change.after(), record.xid());
    if ((before == null && change.kind() != Operation.Kind.INSERT)
        || (after == null && change.kind() != Operation.Kind.DELETE)) {
      // The commit names the relations that it altered, but not the users of a label.
      List<Blur> own = unread.computeIfAbsent(record.xid(), xid -> new ArrayList<>());
      own.add(new Blur(record.lsn(), layout.table == SystemCatalog.PG_ENUM ? Blur.ANY : Blur.NONE));
      return;
    }
    before = before != null && matters(before) ? before : null;
    after = after != null && matters(after) ? after : null;
    CatalogRow either = after != null ? after : before;
    if (either != null
        && (before == null
            || after == null
            || !before.values().equals(after.values())
            || isSaved(after))) {
      open.computeIfAbsent(record.xid(), xid -> new ArrayList<>())
          .add(new Edit(record.lsn(), record.xid(), either.key(), before, after));
    }
  }

  /**
   * Notes whether a record moves a catalog, which may have come from a file that is not followed.
   */
  public void read(WalRecord record) {
    if (record.manager() == WalRecord.STORAGE) {
      long file = record.createdFile(snapshot.database());
      Layout layout = layouts.get(file);
      if (layout != null && !RelationFiles.isSystemFile(file)) {
        Blur arrival = new Blur(record.lsn(), Blur.ANY);
        blurs.add(arrival);
        arrivals.put(layout.table, arrival);
      }
    } else if (record.isAbout(snapshot.database())) {
      blurs.add(new Blur(record.lsn(), Blur.ANY));
    }
  }

  /** Makes the changes of a transaction count. */
  public void committed(long lsn, CommitRecord commit) {
    if (commit.dropped().length > 0) {
      LongStream.of(commit.droppedIn(snapshot.database())).forEach(file -> dropped(lsn, file));
    }
    if (open.isEmpty() && unread.isEmpty()) {
      return;
    }
    for (int xid :
        IntStream.concat(IntStream.of(commit.xid()), IntStream.of(commit.subtransactions()))
            .toArray()) {
      edits.addAll(Objects.requireNonNullElse(open.remove(xid), List.of()));
      for (Blur blur : Objects.requireNonNullElse(unread.remove(xid), List.<Blur>of())) {
        blurs.add(blur);
        IntStream.of(commit.altered())
            .distinct()
            .forEach(oid -> blurs.add(new Blur(blur.lsn(), Integer.toUnsignedLong(oid))));
      }
    }
  }

  /**
   * Returns the catalog of an unbroken stretch of the log.
   *
   * @param isUnseen tells whether a transaction may have changed the catalog after the stretch
   */
  public HistoricCatalog catalog(long start, long end, IntPredicate isUnseen) {
    long from = Math.min(start, snapshot.position());
    List<Edit> own =
        edits.stream()
            .filter(edit -> edit.lsn() >= from && edit.lsn() < Math.max(end, snapshot.position()))
            .toList();
    return new HistoricCatalog(snapshot, saved, start, end, own, blurs, isUnseen);
  }

  /** Returns the relations, given each stretch's catalog by its start. */
  public RelationFiles relations(NavigableMap<Long, HistoricCatalog> catalogs) {
    return new RelationFiles(snapshot, types, edits, catalogs);
  }

  /** An edit that changes nothing of interest still explains the dictionary's row. */
  private boolean isSaved(CatalogRow fact) {
    CatalogRow last = saved.get(fact.key());
    return last != null && last.writer() == fact.writer();
  }

  /** Nothing is missed if a catalog went from its first file straight to the dictionary's. */
  private void dropped(long lsn, long file) {
    Layout layout = layouts.get(file);
    if (layout != null
        && !(RelationFiles.isSystemFile(file) && blurs.remove(arrivals.get(layout.table)))) {
      blurs.add(new Blur(lsn, Blur.ANY));
    }
  }

  /**
   * Temporary tables and indexes are left out, since some applications make them by the million.
   */
  private boolean matters(CatalogRow fact) {
    return switch (fact.table()) {
      case PG_CLASS -> {
        boolean matters =
            KINDS.contains(fact.text("relkind")) && !fact.text("relpersistence").equals("t");
        if (matters || fact.writer() == 0) {
          ignored.remove(fact.id());
        } else {
          ignored.add(fact.id());
        }
        yield matters;
      }
      case PG_ATTRIBUTE -> fact.number("attnum") > 0 && !ignored.contains(fact.id());
      case PG_INDEX -> fact.is("indisprimary") && !ignored.contains(fact.id());
      case PG_ENUM, PG_NAMESPACE, PG_INHERITS -> true;
    };
  }

  private static @Nullable CatalogRow fact(Layout layout, byte @Nullable [] bytes, int writer) {
    if (bytes == null) {
      return null;
    }
    try {
      Tuple tuple = new Tuple(layout.fields, bytes, 0, bytes.length);
      List<String> values = new ArrayList<>();
      for (int index : layout.indexes) {
        Value value = tuple.get(index);
        boolean isDefault =
            layout.table == SystemCatalog.PG_ATTRIBUTE
                && values.size() == layout.indexes.size() - 1;
        UndecodableException.unless(isDefault || value instanceof Value.Text);
        values.add(value.isNull() ? "" : value.isUnknown() ? CatalogRow.UNREAD : value.asString());
      }
      return new CatalogRow(layout.table, writer, values);
    } catch (UndecodableException e) {
      return null;
    }
  }
}

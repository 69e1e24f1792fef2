package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot.StoredType;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.Edit;
import com.dbw.postgres.internal.wal.catalog.HistoricCatalog.UnreadChange;
import com.dbw.postgres.internal.wal.catalog.Migration.Step;
import com.dbw.postgres.internal.wal.heap.HeapDecoder;
import com.dbw.postgres.internal.wal.heap.HeapDecoder.Change;
import com.dbw.postgres.internal.wal.log.CommitRecord;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.postgres.internal.wal.value.FieldLayout;
import com.dbw.postgres.internal.wal.value.Tuple;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Collects the committed changes to the system catalogs, which the WAL holds like those of any
 * table. With them, {@link HistoricCatalog} winds a dictionary back or forward.
 */
public final class CatalogHistory implements HeapDecoder.Listener {
  private static final Set<String> KINDS = Set.of("r", "p", "t", "m", "c");

  /** The columns of pg_attribute that other commands than ALTER COLUMN … TYPE write. */
  private static final List<String> NOT_OF_TYPE =
      List.of(
          "attname", "attnotnull", "atthasdef", "atthasmissing", "attidentity", "attstattarget");

  private final CatalogSnapshot snapshot;
  private final HistoricCatalog unchanged;
  private final Map<Long, CatalogRow> saved = new HashMap<>();
  private final Map<Long, StoredType> types = new HashMap<>();
  private final Map<Long, Layout> layouts = new HashMap<>();
  private final Set<Long> ignored = new HashSet<>();
  private final Map<Integer, List<Step>> open = new HashMap<>();
  private final Map<Integer, Migration> migrations = new LinkedHashMap<>();
  private final Map<Integer, List<UnreadChange>> unread = new HashMap<>();
  private final List<Edit> edits = new ArrayList<>();
  private final List<UnreadChange> unreadChanges = new ArrayList<>();
  private final Map<SystemCatalog, UnreadChange> rewrites = new EnumMap<>(SystemCatalog.class);
  private long lastFile = -1;
  private HeapDecoder.Use lastUse = HeapDecoder.Use.NONE;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Layout(
      SystemCatalog table, FieldLayout[] fields, List<Integer> indexes, List<Integer> notOfType) {}

  public CatalogHistory(CatalogSnapshot snapshot) {
    this.snapshot = snapshot;
    snapshot.facts().forEach(catalogRow -> saved.put(catalogRow.key(), catalogRow));
    snapshot.types().forEach(type -> types.put(type.oid(), type));
    this.unchanged = new HistoricCatalog(snapshot, saved, 0, 0, List.of(), List.of(), xid -> false);
    for (SystemCatalog table : SystemCatalog.values()) {
      List<CatalogRow> attributes = unchanged.attributes(table.oid(), 0);
      List<String> names = attributes.stream().map(each -> each.text("attname")).toList();
      Layout layout =
          new Layout(
              table,
              new ColumnDecoders(types, unchanged, 0).fields(attributes),
              table.columns().stream().map(names::indexOf).toList(),
              NOT_OF_TYPE.stream().map(names::indexOf).toList());
      layouts.put(
          snapshot.file(Objects.requireNonNull(unchanged.relation(table.oid(), 0))), layout);
      // A catalog's file number is its OID until a VACUUM FULL first rewrites it.
      layouts.put(WalRecord.file(snapshot.tablespace(), table.oid()), layout);
    }
  }

  /** Returns the names of the dictionary's own tables. */
  public List<TableName> tables() {
    return snapshot.facts().stream()
        .filter(
            catalogRow ->
                catalogRow.table() == SystemCatalog.PG_CLASS
                    && catalogRow.id() >= RelationFiles.FIRST_USER_OID)
        .map(relation -> unchanged.name(relation, 0))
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
    CatalogRow before = catalogRow(layout, change.before(), 0);
    CatalogRow after = catalogRow(layout, change.after(), record.xid());
    if ((before == null && change.kind() != Operation.Kind.INSERT)
        || (after == null && change.kind() != Operation.Kind.DELETE)) {
      // The row cannot be read. The commit record will list the relations that were altered, but
      // for an enum's label it does not list the tables that use it, so that concerns all.
      List<UnreadChange> own = unread.computeIfAbsent(record.xid(), xid -> new ArrayList<>());
      own.add(
          new UnreadChange(
              record.lsn(),
              layout.table == SystemCatalog.PG_ENUM ? UnreadChange.ANY : UnreadChange.NONE));
      return;
    }
    before = before != null && isRelevant(before) ? before : null;
    after = after != null && isRelevant(after) ? after : null;
    CatalogRow either = after != null ? after : before;
    if (either != null) {
      Edit edit = new Edit(record.lsn(), record.xid(), either.key(), before, after);
      boolean mayConvert = mayConvert(layout, change);
      if (mayConvert || isNeeded(edit)) {
        open.computeIfAbsent(record.xid(), xid -> new ArrayList<>())
            .add(new Step(edit, mayConvert));
      }
    }
  }

  /** Tells whether the catalog cannot be wound back or forward without an edit. */
  private boolean isNeeded(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    return before == null
        || after == null
        || !before.values().equals(after.values())
        || isSaved(after);
  }

  /**
   * {@code ALTER COLUMN price TYPE int USING price * 100} writes the column's row again, perhaps
   * just as it was. So any update of it counts that no other command explains.
   */
  private static boolean mayConvert(Layout layout, Change change) {
    byte[] before = change.before();
    byte[] after = change.after();
    if (layout.table != SystemCatalog.PG_ATTRIBUTE || before == null || after == null) {
      return false;
    }
    Tuple old = new Tuple(layout.fields, before, 0, before.length);
    Tuple now = new Tuple(layout.fields, after, 0, after.length);
    return layout.notOfType.stream().allMatch(index -> old.get(index).equals(now.get(index)));
  }

  /**
   * Notes a record that gives a catalog a new file, or moves the database. Changes to the catalog
   * in its earlier file were not followed, since that file's number is not known.
   */
  public void read(WalRecord record) {
    if (record.manager() == WalRecord.STORAGE) {
      long file = record.createdFile(snapshot.database());
      Layout layout = layouts.get(file);
      if (layout != null && !RelationFiles.isSystemFile(file)) {
        UnreadChange rewrite = new UnreadChange(record.lsn(), UnreadChange.ANY);
        unreadChanges.add(rewrite);
        rewrites.put(layout.table, rewrite);
      }
    } else if (record.isDatabaseOperation(snapshot.database())) {
      unreadChanges.add(new UnreadChange(record.lsn(), UnreadChange.ANY));
    }
  }

  /** Keeps the catalog changes of a transaction that has committed. */
  public void committed(long lsn, CommitRecord commit) {
    if (commit.dropped().length > 0) {
      LongStream.of(commit.droppedIn(snapshot.database())).forEach(file -> dropped(lsn, file));
    }
    if (open.isEmpty() && unread.isEmpty()) {
      return;
    }
    List<Step> steps = new ArrayList<>();
    for (int xid :
        IntStream.concat(IntStream.of(commit.xid()), IntStream.of(commit.subtransactions()))
            .toArray()) {
      steps.addAll(Objects.requireNonNullElse(open.remove(xid), List.of()));
      for (UnreadChange unreadChange :
          Objects.requireNonNullElse(unread.remove(xid), List.<UnreadChange>of())) {
        unreadChanges.add(unreadChange);
        IntStream.of(commit.altered())
            .distinct()
            .forEach(
                oid ->
                    unreadChanges.add(
                        new UnreadChange(unreadChange.lsn(), Integer.toUnsignedLong(oid))));
      }
    }
    if (!steps.isEmpty()) {
      steps.sort(Comparator.comparingLong(step -> step.edit().lsn()));
      steps.stream().map(Step::edit).filter(this::isNeeded).forEach(edits::add);
      migrations.put(commit.xid(), new Migration(lsn, commit.at(), steps));
    }
  }

  /**
   * Returns the catalog of a span of the log.
   *
   * @param mayBeLater tells whether a transaction may have changed the catalog after the span
   */
  public HistoricCatalog catalog(long start, long end, IntPredicate mayBeLater) {
    long from = Math.min(start, snapshot.position());
    List<Edit> own =
        edits.stream()
            .filter(edit -> edit.lsn() >= from && edit.lsn() < Math.max(end, snapshot.position()))
            .toList();
    return new HistoricCatalog(snapshot, saved, start, end, own, unreadChanges, mayBeLater);
  }

  /** Returns the relations, given each span's catalog by its start. */
  public RelationFiles relations(NavigableMap<Long, HistoricCatalog> catalogs) {
    return new RelationFiles(snapshot, types, edits, migrations, catalogs);
  }

  /**
   * Tells whether this is the version of a row that the dictionary has. An edit that wrote it is
   * kept even if it changed no column of interest: it shows that the row's xmin hides no later
   * change.
   */
  private boolean isSaved(CatalogRow catalogRow) {
    CatalogRow last = saved.get(catalogRow.key());
    return last != null && last.writer() == catalogRow.writer();
  }

  /**
   * Notes that a catalog's file was dropped. If that was its original file, and the next one is the
   * dictionary's, both were followed and no change is missing.
   */
  private void dropped(long lsn, long file) {
    Layout layout = layouts.get(file);
    if (layout != null
        && !(RelationFiles.isSystemFile(file)
            && unreadChanges.remove(rewrites.get(layout.table)))) {
      unreadChanges.add(new UnreadChange(lsn, UnreadChange.ANY));
    }
  }

  /**
   * Temporary tables and indexes are left out, since some applications make them by the million.
   */
  private boolean isRelevant(CatalogRow catalogRow) {
    return switch (catalogRow.table()) {
      case PG_CLASS -> {
        boolean isRelevant =
            KINDS.contains(catalogRow.text("relkind"))
                && !catalogRow.text("relpersistence").equals("t");
        if (isRelevant || catalogRow.writer() == 0) {
          ignored.remove(catalogRow.id());
        } else {
          ignored.add(catalogRow.id());
        }
        yield isRelevant;
      }
      case PG_ATTRIBUTE -> catalogRow.number("attnum") > 0 && !ignored.contains(catalogRow.id());
      case PG_INDEX -> catalogRow.is("indisprimary") && !ignored.contains(catalogRow.id());
      case PG_ENUM, PG_NAMESPACE, PG_INHERITS -> true;
    };
  }

  private static @Nullable CatalogRow catalogRow(
      Layout layout, byte @Nullable [] bytes, int writer) {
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

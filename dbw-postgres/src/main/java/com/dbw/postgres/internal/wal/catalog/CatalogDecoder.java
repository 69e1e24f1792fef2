package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Operation;
import com.dbw.Value;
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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns changed tuples of the system catalogs into edits, and holds them for their transaction. */
final class CatalogDecoder implements HeapDecoder.Listener {
  private static final Set<String> KINDS = Set.of("r", "p", "t", "m", "c");

  /** The columns of pg_attribute that other commands than ALTER COLUMN … TYPE write. */
  private static final List<String> NOT_OF_TYPE =
      List.of(
          "attname", "attnotnull", "atthasdef", "atthasmissing", "attidentity", "attstattarget");

  private final Predicate<CatalogRow> isWanted;
  private final Consumer<CatalogRow> relations;
  private final Map<Long, Layout> layouts = new HashMap<>();
  private final Set<Long> ignored = new HashSet<>();
  private final Map<Integer, List<Step>> open = new HashMap<>();
  private final Map<Integer, List<UnreadChange>> unread = new HashMap<>();
  private long lastFile = -1;
  private HeapDecoder.Use lastUse = HeapDecoder.Use.NONE;

  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Layout(
      SystemCatalog table,
      FieldLayout[] fields,
      List<Integer> indexes,
      List<Integer> notOfType,
      int options) {}

  /**
   * What one transaction did to the catalog.
   *
   * @param steps in order of position
   */
  record Writes(List<Step> steps, List<UnreadChange> unread) {
    private static final Writes NONE = new Writes(List.of(), List.of());
  }

  /**
   * Starts with the catalogs' files that a snapshot names.
   *
   * @param isWanted passes the new rows whose edits are kept although no column of interest changed
   * @param relations takes each new row of pg_class at once, whether it will be committed or not
   */
  CatalogDecoder(
      CatalogSnapshot snapshot, Predicate<CatalogRow> isWanted, Consumer<CatalogRow> relations) {
    this.isWanted = isWanted;
    this.relations = relations;
    HistoricCatalog unchanged = HistoricCatalog.of(snapshot, snapshot.rowsByKey(), List.of());
    ColumnDecoders decoders = new ColumnDecoders(snapshot.typesByOid(), unchanged, 0);
    for (SystemCatalog table : SystemCatalog.values()) {
      List<CatalogRow> attributes = unchanged.attributes(table.oid(), 0);
      List<String> names = attributes.stream().map(each -> each.text("attname")).toList();
      FieldLayout[] fields = decoders.fields(attributes);
      int missing = names.indexOf("attmissingval");
      if (missing >= 0) {
        fields[missing] =
            new FieldLayout(-1, fields[missing].alignment(), TupleDescriptor::keepMissing);
      }
      Layout layout =
          new Layout(
              table,
              fields,
              table.columns().stream().map(names::indexOf).toList(),
              NOT_OF_TYPE.stream().map(names::indexOf).toList(),
              names.indexOf("attoptions"));
      layouts.put(
          snapshot.file(Objects.requireNonNull(unchanged.relation(table.oid(), 0))), layout);
      // A catalog's file number is its OID until a VACUUM FULL first rewrites it.
      layouts.put(WalRecord.file(snapshot.tablespace(), table.oid()), layout);
    }
  }

  /** Returns the catalog that has, or has had, a file. */
  @Nullable SystemCatalog catalogIn(long file) {
    Layout layout = layouts.get(file);
    return layout == null ? null : layout.table;
  }

  /** If an OID is a catalog's, follows that in one more file. */
  void follow(long oid, long file) {
    layouts.values().stream()
        .filter(layout -> layout.table.oid() == oid)
        .findAny()
        .ifPresent(layout -> layouts.put(file, layout));
    lastFile = -1;
  }

  /** Ends a transaction, and returns what it wrote. */
  Writes remove(CommitRecord end) {
    if (open.isEmpty() && unread.isEmpty()) {
      return Writes.NONE;
    }
    List<Step> steps = new ArrayList<>();
    List<UnreadChange> unreadChanges = new ArrayList<>();
    for (int xid :
        IntStream.concat(IntStream.of(end.xid()), IntStream.of(end.subtransactions())).toArray()) {
      steps.addAll(Objects.requireNonNullElse(open.remove(xid), List.of()));
      unreadChanges.addAll(Objects.requireNonNullElse(unread.remove(xid), List.of()));
    }
    steps.sort(Comparator.comparingLong(step -> step.edit().lsn()));
    return new Writes(steps, unreadChanges);
  }

  /** Drops what the transactions wrote that pass a test. */
  void removeIf(Predicate<Integer> hasEnded) {
    open.keySet().removeIf(hasEnded);
    unread.keySet().removeIf(hasEnded);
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
    if (after != null && after.table() == SystemCatalog.PG_CLASS) {
      relations.accept(after);
    }
    CatalogRow either = after != null ? after : before;
    if (either != null) {
      Edit edit = new Edit(record.lsn(), record.xid(), either.key(), before, after);
      Step step = step(edit, layout, change);
      if (step.mayConvert() || isNeeded(edit)) {
        open.computeIfAbsent(record.xid(), xid -> new ArrayList<>()).add(step);
      }
    }
  }

  /** Tells whether the catalog cannot be wound back or forward without an edit. */
  boolean isNeeded(Edit edit) {
    CatalogRow before = edit.before();
    CatalogRow after = edit.after();
    return before == null
        || after == null
        || !before.values().equals(after.values())
        || isWanted.test(after);
  }

  /**
   * {@code ALTER COLUMN price TYPE int USING price * 100} writes the column's row again, perhaps
   * just as it was. So any update of it counts that no other command explains.
   */
  private static Step step(Edit edit, Layout layout, Change change) {
    byte[] before = change.before();
    byte[] after = change.after();
    if (layout.table != SystemCatalog.PG_ATTRIBUTE || before == null || after == null) {
      return new Step(edit, false, "");
    }
    Tuple old = new Tuple(layout.fields, before, 0, before.length);
    Tuple now = new Tuple(layout.fields, after, 0, after.length);
    Value options = now.get(layout.options);
    return new Step(
        edit,
        layout.notOfType.stream().allMatch(index -> old.get(index).equals(now.get(index))),
        options instanceof Value.Text text && !text.equals(old.get(layout.options))
            ? text.text()
            : "");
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

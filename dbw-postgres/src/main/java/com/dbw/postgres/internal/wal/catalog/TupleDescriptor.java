package com.dbw.postgres.internal.wal.catalog;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.value.ContainerDecoders;
import com.dbw.postgres.internal.wal.value.FieldLayout;
import com.dbw.postgres.internal.wal.value.Tuple;
import com.dbw.spi.SqlValues;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How one table's tuples become rows, for as long as the catalog stays as it is. */
public final class TupleDescriptor {
  private final Table table;
  private final Table truncated;
  private final FieldLayout[] fields;
  private final int[] sources;
  private final Value[] defaults;
  private final @Nullable Value[] overrides;
  private final boolean fits;
  private final boolean mayBeOutdated;

  /** A partition's rows get the name of the partitioned table, and its order of columns. */
  TupleDescriptor(
      HistoricCatalog catalog,
      ColumnDecoders decoders,
      CatalogRow relation,
      long lsn,
      UnaryOperator<Table> shared) {
    CatalogRow root = catalog.root(relation, lsn);
    List<CatalogRow> stored = catalog.attributes(relation.id(), lsn);
    List<String> storedNames = stored.stream().map(each -> each.text("attname")).toList();
    List<CatalogRow> shown =
        catalog.attributes(root.id(), lsn).stream()
            .filter(each -> !each.is("attisdropped"))
            .toList();
    boolean hasUnreadChange =
        catalog.hasUnreadChange(relation.id(), lsn) || catalog.hasUnreadChange(root.id(), lsn);
    this.fields = decoders.fields(stored);
    this.sources =
        shown.stream().mapToInt(each -> storedNames.indexOf(each.text("attname"))).toArray();
    this.defaults = new Value[shown.size()];
    this.overrides = new Value[shown.size()];
    for (int i = 0; i < sources.length; i++) {
      CatalogRow attribute = sources[i] < 0 ? null : stored.get(sources[i]);
      if (attribute == null || hasUnreadChange || catalog.isOnlyKnownFromAfter(attribute)) {
        overrides[i] = Value.Absent.UNKNOWN;
      } else if (attribute
          .text("attgenerated")
          .equals("v")) { // computed when read, and never stored
        overrides[i] = Value.Absent.UNNEEDED;
      } else {
        // The dictionary has a default as text, in which an enum has its label of that time.
        boolean isStale =
            attribute.number("atttypid") >= RelationFiles.FIRST_USER_OID
                && catalog.hasOtherLabels(lsn);
        defaults[i] = missing(attribute.text("attmissingval"), isStale, decoders);
      }
    }
    // A column that the dictionary shows as dropped may still have been there.
    this.fits =
        !Arrays.asList(overrides).contains(Value.Absent.UNKNOWN)
            && stored.stream().noneMatch(catalog::isOnlyKnownFromAfter);
    this.mayBeOutdated = stored.stream().anyMatch(catalog::isOnlyKnownFromBefore);
    List<Column> columns =
        shown.stream()
            .map(
                each ->
                    SqlValues.column(
                        each.text("attname"), decoders.typeName(each), (int) each.number("attnum")))
            .toList();
    List<Integer> key = key(catalog.at(SystemCatalog.PG_INDEX, root.id(), 0, lsn), shown);
    String id = Long.toString(root.id());
    this.table = shared.apply(new Table(id, catalog.name(root, lsn), columns, key));
    this.truncated =
        shared.apply(
            new Table(
                id,
                catalog.name(relation, lsn),
                List.of(),
                List.of(),
                root.id() == relation.id() ? null : table.name()));
  }

  public Table table() {
    return table;
  }

  /** Returns the table as a truncate names it, which may concern one partition only. */
  public Table truncated() {
    return truncated;
  }

  /** Tells whether it is sure what each column was at the time. */
  public boolean fits() {
    return fits;
  }

  /** Tells whether the columns are from a dictionary that is older than this WAL. */
  public boolean mayBeOutdated() {
    return mayBeOutdated;
  }

  /** Splits a tuple, or throws as {@link Tuple} does if it is not of this shape. */
  public Tuple split(byte[] bytes, int at, int length) {
    return new Tuple(fields, bytes, at, length);
  }

  /** Returns where in a tuple the column at a position is. */
  public int source(int position) {
    return sources[position];
  }

  /** Returns the value that a column has whatever the tuple holds, if there is one. */
  public @Nullable Value override(int position) {
    return overrides[position];
  }

  /** Returns a column's value in tuples that are older than the column. */
  public Value missing(int position) {
    return defaults[position];
  }

  /**
   * Keeps the bytes of an {@code attmissingval} from the WAL. They are decoded with the rows, since
   * the type, or an enum's label, may be as new as the column.
   */
  static String keepMissing(byte[] bytes, int at, int length) {
    return CatalogRow.UNDECODED + HexFormat.of().formatHex(bytes, at, at + length);
  }

  private static Value missing(String array, boolean isStale, ColumnDecoders decoders) {
    if (array.isEmpty()) {
      return Value.Absent.NULL;
    } else if (array.startsWith(CatalogRow.UNDECODED)) {
      byte[] bytes = HexFormat.of().parseHex(array, CatalogRow.UNDECODED.length(), array.length());
      try {
        return missing(decoders.array(0).text(bytes, 0, bytes.length), false, decoders);
      } catch (UndecodableException | IndexOutOfBoundsException e) {
        return Value.Absent.UNKNOWN;
      }
    }
    return isStale || array.equals(CatalogRow.UNREAD)
        ? Value.Absent.UNKNOWN
        : new Value.Text(ContainerDecoders.onlyElement(array));
  }

  /** Returns the positions of a primary key's columns among some. */
  static List<Integer> key(@Nullable CatalogRow index, List<CatalogRow> shown) {
    if (index == null) {
      return List.of();
    }
    List<String> numbers = shown.stream().map(each -> each.text("attnum")).toList();
    List<Integer> key =
        Stream.of(index.text("indkey").split(" ", -1))
            .limit(Math.max(0, index.number("indnkeyatts")))
            .map(numbers::indexOf)
            .toList();
    return key.contains(-1) ? List.of() : key;
  }
}

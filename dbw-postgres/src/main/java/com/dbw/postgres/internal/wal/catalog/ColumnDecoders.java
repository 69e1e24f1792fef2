package com.dbw.postgres.internal.wal.catalog;

import static com.dbw.postgres.internal.wal.log.Bytes.u32;

import com.dbw.postgres.internal.wal.catalog.CatalogSnapshot.StoredType;
import com.dbw.postgres.internal.wal.log.UndecodableException;
import com.dbw.postgres.internal.wal.value.ContainerDecoders;
import com.dbw.postgres.internal.wal.value.FieldLayout;
import com.dbw.postgres.internal.wal.value.ScalarDecoders;
import com.dbw.postgres.internal.wal.value.ValueDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds how the values of a column are stored and written, at one position of the log. */
final class ColumnDecoders {
  private static final int MAX_DEPTH = 100;

  private final Map<Long, StoredType> types;
  private final HistoricCatalog catalog;
  private final long lsn;
  private final ScalarDecoders scalars;

  ColumnDecoders(Map<Long, StoredType> types, HistoricCatalog catalog, long lsn) {
    this.types = types;
    this.catalog = catalog;
    this.lsn = lsn;
    this.scalars = new ScalarDecoders(catalog.snapshot().encoding(), catalog.snapshot().major());
  }

  /** Returns the fields of a tuple. A dropped column has no type, but still takes its room. */
  FieldLayout[] fields(List<CatalogRow> attributes) {
    return fields(attributes, 0);
  }

  /** Returns the name of a column's type, or of its domain's base type. */
  String typeName(CatalogRow attribute) {
    StoredType type = base(attribute.number("atttypid"));
    return type == null ? "unknown" : type.name();
  }

  private FieldLayout[] fields(List<CatalogRow> attributes, int depth) {
    return attributes.stream()
        .map(
            attribute -> {
              StoredType type = base(attribute.number("atttypid"));
              int length = (int) attribute.number("attlen");
              return FieldLayout.of(
                  length,
                  attribute.text("attalign"),
                  type != null && type.length() == length
                      ? decoder(type, depth)
                      : ValueDecoder.NONE);
            })
        .toArray(FieldLayout[]::new);
  }

  private ValueDecoder decoder(StoredType type, int depth) {
    if (depth > MAX_DEPTH) {
      return ValueDecoder.NONE;
    }
    return switch (type.output()) {
      case "enum_out" -> (bytes, at, length) -> label(u32(bytes, at));
      case "array_out", "anyarray_out" -> array(depth + 1);
      case "record_out" -> composite(type.inner(), depth + 1);
      case "range_out" -> ContainerDecoders.range(field(type.inner(), depth + 1));
      case "multirange_out" -> ContainerDecoders.multirange(field(type.inner(), depth + 1));
      default -> scalars.decoder(type.output());
    };
  }

  private FieldLayout field(long oid, int depth) {
    StoredType type = base(oid);
    return type == null
        ? new FieldLayout(0, 1, ValueDecoder.NONE)
        : FieldLayout.of(type.length(), type.alignment(), decoder(type, depth));
  }

  ValueDecoder array(int depth) {
    Map<Long, ContainerDecoders.Element> elements = new HashMap<>();
    return ContainerDecoders.array(
        oid ->
            elements.computeIfAbsent(
                oid,
                key -> {
                  StoredType type = types.get(key);
                  if (type == null) {
                    throw new UndecodableException();
                  }
                  return new ContainerDecoders.Element(field(key, depth), type.delimiter());
                }));
  }

  private ValueDecoder composite(long relation, int depth) {
    List<CatalogRow> attributes = catalog.attributes(relation, lsn);
    if (attributes.isEmpty()
        || catalog.hasUnreadChange(relation, lsn)
        || attributes.stream().anyMatch(catalog::isOnlyKnownFromAfter)) {
      return ValueDecoder.NONE;
    }
    return ContainerDecoders.composite(
        fields(attributes, depth),
        IntStream.range(0, attributes.size())
            .filter(i -> !attributes.get(i).is("attisdropped"))
            .boxed()
            .toList());
  }

  private String label(long oid) {
    CatalogRow label = catalog.at(SystemCatalog.PG_ENUM, oid, 0, lsn);
    if (label == null || catalog.isOnlyKnownFromAfter(label)) {
      throw new UndecodableException();
    }
    return label.text("enumlabel");
  }

  private @Nullable StoredType base(long oid) {
    StoredType type = types.get(oid);
    for (int depth = 0;
        type != null && type.output().equals("domain") && depth < MAX_DEPTH;
        depth++) {
      type = types.get(type.inner());
    }
    return type;
  }
}

package com.dbw.postgres.internal.wal.catalog;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.CopyMark;
import com.dbw.postgres.internal.sql.ExactValues;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.wal.log.ServerFiles;
import com.dbw.postgres.internal.wal.log.WalRecord;
import com.dbw.spi.Link;
import com.dbw.spi.Resources;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A database's catalog at one moment. Saved dictionaries depend on its components' names.
 *
 * @param system the server's system identifier
 * @param tablespace the database's default
 * @param position how far the log had been written
 * @param nextXid later than any transaction that it shows, with its epoch
 * @param copies the tables that a copy fills
 */
public record CatalogSnapshot(
    String name,
    long system,
    int major,
    long database,
    long tablespace,
    String encoding,
    String walLevel,
    long position,
    long nextXid,
    List<StoredType> types,
    List<CatalogRow> facts,
    List<Long> copies) {

  /**
   * A type.
   *
   * @param output the name of its built-in output function; "domain" for a domain; else empty
   * @param inner a domain's base type, a range's or multirange's bounds, or a composite's relation
   */
  public record StoredType(
      long oid,
      String name,
      String output,
      int length,
      String alignment,
      String delimiter,
      long inner) {}

  /** Reads it with one statement, so that its parts agree. */
  public static CatalogSnapshot read(Link link) {
    List<String[]> rows =
        query(
            link,
            Resources.text(CatalogSnapshot.class, "snapshot.sql")
                .replace("${written}", ServerFiles.WRITTEN));

    List<CatalogRow> facts = new ArrayList<>();

    String[] server = {};
    for (String[] row : rows) {
      switch (row[0]) {
        case "server" -> server = row;
        case "copy", "type" -> {}
        default ->
            facts.add(
                new CatalogRow(
                    SystemCatalog.valueOf(row[0]),
                    Integer.parseUnsignedInt(row[1]),
                    Arrays.asList(row).subList(2, row.length)));
      }
    }
    return new CatalogSnapshot(
        link.database().name(),
        Long.parseLong(server[1]),
        Integer.parseInt(server[2]),
        Long.parseLong(server[3]),
        Long.parseLong(server[4]),
        server[5],
        server[6],
        Long.parseLong(server[7]),
        Long.parseLong(server[8]),
        types(rows),
        facts,
        copies(rows));
  }

  /** Returns it with the copies that the server has now, and with its types beside its own. */
  CatalogSnapshot withCurrentTypes(Link link) {
    List<String[]> rows = query(link, "${types}");
    Map<Long, StoredType> all = typesByOid();
    types(rows).forEach(type -> all.put(type.oid(), type));
    return new CatalogSnapshot(
        name,
        system,
        major,
        database,
        tablespace,
        encoding,
        walLevel,
        position,
        nextXid,
        List.copyOf(all.values()),
        facts,
        copies(rows));
  }

  private static List<String[]> query(Link link, String sql) {
    String types =
        Resources.text(CatalogSnapshot.class, "types.sql")
            .replace("${isCopy}", CopyMark.isOn("c.oid"));
    return new Sql(link)
        .list(
            ExactValues.each("set local ", "; ", true)
                + "set local jit = off; "
                + sql.replace("${types}", types),
            row -> Sql.texts(row, 1));
  }

  private static List<StoredType> types(List<String[]> rows) {
    return rows.stream()
        .filter(row -> row[0].equals("type"))
        .map(
            row ->
                new StoredType(
                    Long.parseLong(row[1]),
                    row[2],
                    row[3],
                    Integer.parseInt(row[4]),
                    row[5],
                    row[6],
                    Long.parseLong(row[7])))
        .toList();
  }

  private static List<Long> copies(List<String[]> rows) {
    return rows.stream()
        .filter(row -> row[0].equals("copy"))
        .map(row -> Long.valueOf(row[1]))
        .toList();
  }

  /** Returns the names of the user's relations. */
  public List<TableName> tables() {
    HistoricCatalog catalog = HistoricCatalog.of(this, rowsByKey(), List.of());
    return facts.stream()
        .filter(
            row ->
                row.table() == SystemCatalog.PG_CLASS && row.id() >= RelationFiles.FIRST_USER_OID)
        .map(relation -> catalog.name(relation, 0))
        .toList();
  }

  Map<Long, CatalogRow> rowsByKey() {
    Map<Long, CatalogRow> rows = new HashMap<>();
    facts.forEach(row -> rows.put(row.key(), row));
    return rows;
  }

  Map<Long, StoredType> typesByOid() {
    Map<Long, StoredType> byOid = new HashMap<>();
    types.forEach(type -> byOid.put(type.oid(), type));
    return byOid;
  }

  /** Returns the file of a row of pg_class. */
  long file(CatalogRow relation) {
    long own = relation.number("reltablespace");
    return WalRecord.file(own == 0 ? tablespace : own, relation.number("relfilenode"));
  }
}

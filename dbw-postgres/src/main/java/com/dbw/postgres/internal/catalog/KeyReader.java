package com.dbw.postgres.internal.catalog;

import com.dbw.TableKeys;
import com.dbw.TableKeys.ForeignKey;
import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Resources;
import java.util.ArrayList;
import java.util.List;

/** Reads a table's keys in one query. The driver's metadata takes two, and repeats partitions. */
public final class KeyReader {
  private KeyReader() {}

  public static TableKeys read(Sql sql, TableName table) {
    return sql.query(
        Resources.text(KeyReader.class, "keys.sql"),
        row -> {
          List<String> generated = new ArrayList<>();
          List<ForeignKey> foreignKeys = new ArrayList<>();
          boolean hasFreeSequence = false;
          while (row.next()) {
            List<String> columns = List.of(Sql.texts(row, 1));
            String[] parent = Sql.texts(row, 2);
            if (parent.length == 0) {
              generated.addAll(columns);
              hasFreeSequence = row.getBoolean(4);
            } else {
              foreignKeys.add(
                  new ForeignKey(
                      columns, new TableName(parent[0], parent[1]), List.of(Sql.texts(row, 3))));
            }
          }
          return new TableKeys(generated, foreignKeys, hasFreeSequence);
        },
        table.schema(),
        table.name());
  }
}

package com.dbw.oracle;

import com.dbw.TableName;
import com.dbw.spi.portable.ForeignKey;
import com.dbw.spi.portable.Sql;
import java.util.ArrayList;
import java.util.List;

/** Reads enabled foreign keys. Oracle's never act on an update. */
final class ForeignKeys {
  private static final String REFERRING =
      """
      SELECT fc.position, f.owner, f.table_name, f.delete_rule, fc.column_name, pc.column_name
      FROM all_constraints p
      JOIN all_constraints f ON f.r_owner = p.owner AND f.r_constraint_name = p.constraint_name
      JOIN all_cons_columns fc ON fc.owner = f.owner AND fc.constraint_name = f.constraint_name
      JOIN all_cons_columns pc ON pc.owner = p.owner AND pc.constraint_name = p.constraint_name
        AND pc.position = fc.position
      WHERE p.owner = ? AND p.table_name = ? AND f.constraint_type = 'R' AND f.status = 'ENABLED'
      ORDER BY f.owner, f.constraint_name, fc.position""";

  private ForeignKeys() {}

  /** Reads the keys that refer to a table. */
  static List<ForeignKey> to(TableName parent, Sql sql) {
    return sql.query(
        REFERRING,
        rows -> {
          List<ForeignKey> keys = new ArrayList<>();
          while (rows.next()) {
            if (rows.getInt(1) == 1) {
              TableName child = new TableName(rows.getString(2), rows.getString(3));
              boolean acts = !rows.getString(4).equals("NO ACTION");
              keys.add(
                  new ForeignKey(
                      child, new ArrayList<>(), parent, new ArrayList<>(), acts, false, false));
            }
            ForeignKey key = keys.get(keys.size() - 1);
            key.childColumns().add(rows.getString(5));
            key.parentColumns().add(rows.getString(6));
          }
          return keys;
        },
        parent.schema(),
        parent.name());
  }
}

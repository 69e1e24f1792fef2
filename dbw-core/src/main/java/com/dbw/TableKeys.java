package com.dbw;

import java.util.List;

/**
 * What a database's catalog says of a table's keys today. Its primary key is in {@link Table#key}.
 *
 * @param generated the columns that the database numbers itself: identities, and those whose
 *     default is a sequence's next value
 * @param hasFreeSequence whether its schema has a sequence that fills no column. An application may
 *     draw keys from that, as Hibernate does
 */
public record TableKeys(
    List<String> generated, List<ForeignKey> foreignKeys, boolean hasFreeSequence) {
  /** Of a table that has none, that is gone, or whose source has no catalog to ask. */
  public static final TableKeys NONE = new TableKeys(List.of(), List.of(), false);

  public TableKeys {
    generated = List.copyOf(generated);
    foreignKeys = List.copyOf(foreignKeys);
  }

  /**
   * A foreign key. Each of {@code columns} refers to the one of {@code parentColumns} in the same
   * place.
   *
   * @param parent the table that it refers to; for a partition, its partitioned table
   */
  public record ForeignKey(List<String> columns, TableName parent, List<String> parentColumns) {
    public ForeignKey {
      columns = List.copyOf(columns);
      parentColumns = List.copyOf(parentColumns);
    }
  }
}

package com.dbw.spi;

import com.dbw.TableName;
import com.dbw.spi.UndoLog.SequenceValue;
import java.util.List;
import java.util.Set;

/**
 * A database's sequences and identity columns, for a {@link com.dbw.Baseline}. dbw decides which
 * may be wound back. Any method may throw {@link DatabaseException}.
 */
public interface Sequences {

  /** Returns those that this role may set. dbw asks again only after DDL. */
  List<Definition> definitions();

  /** Returns where some of them stand, in the same order. It is called twice for each test. */
  List<SequenceValue> values(List<Definition> sequences);

  /**
   * Sets sequences, and discards the values that sessions have cached. It passes over one from
   * which an open transaction may have drawn, and over all if the history has gone on. It makes no
   * writer wait for long.
   *
   * @param lastNo the last operation that dbw has taken into account
   * @return those that it has set
   */
  Set<TableName> set(List<SequenceValue> values, long lastNo);

  /**
   * A sequence.
   *
   * @param id differs, if the dialect can tell, from that of an earlier sequence with this name
   * @param users the tables that own it or have it in a default
   */
  record Definition(String id, TableName name, long increment, List<TableName> users) {}
}

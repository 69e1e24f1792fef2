package com.dbw.postgres.internal.trigger;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Sequences;
import com.dbw.spi.UndoLog.SequenceValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;

/** Reads and sets sequences: see undo-log.sql. */
record PostgresSequences(Sql sql) implements Sequences {
  /** The time to plan a UNION grows with the square of its branches. */
  private static final int MOST_IN_A_QUERY = 200;

  /** After a SET of search_path, the driver would prepare all its statements anew. */
  @Override
  public List<Definition> definitions() {
    return sql.list(
        """
        select set_config('search_path', 'pg_catalog, pg_temp', true), set_config('jit', 'off', true);
        select oid, name[1], name[2], seqincrement, dbw.sequence_users(oid)
        from dbw.application_relations() s, pg_sequence, dbw.names(oid) name
        where seqrelid = oid and pg_has_role(relowner, 'usage') and has_schema_privilege(relnamespace, 'usage')
        order by 2, 3
        """,
        row ->
            new Definition(
                row.getString(1),
                new TableName(row.getString(2), row.getString(3)),
                row.getLong(4),
                PostgresUndoLog.names(row, 5)));
  }

  /** The catalog has no value for a sequence that has not been drawn from, so each is read. */
  @Override
  public List<SequenceValue> values(List<Definition> sequences) {
    List<SequenceValue> values = new ArrayList<>();
    while (values.size() < sequences.size()) {
      StringJoiner query = new StringJoiner(" union all ", "", " order by 1");
      int end = Math.min(sequences.size(), values.size() + MOST_IN_A_QUERY);
      for (int i = values.size(); i < end; i++) {
        query.add(
            "select " + i + ", last_value, is_called from " + Quote.name(sequences.get(i).name()));
      }
      values.addAll(
          sql.list(
              query.toString(),
              row ->
                  new SequenceValue(
                      sequences.get(row.getInt(1)).name(), row.getLong(2), row.getBoolean(3))));
    }
    return values;
  }

  @Override
  public Set<TableName> set(List<SequenceValue> values, long lastNo) {
    return Set.copyOf(
        sql.list(
            "select * from dbw.set_sequences(?::text[]::regclass[], ?, ?::text[]::boolean[], ?)",
            row -> values.get(row.getInt(1) - 1).name(),
            values.stream().map(each -> Quote.name(each.name())).toArray(String[]::new),
            values.stream().mapToLong(SequenceValue::value).toArray(),
            values.stream().map(each -> String.valueOf(each.isCalled())).toArray(String[]::new),
            lastNo));
  }
}

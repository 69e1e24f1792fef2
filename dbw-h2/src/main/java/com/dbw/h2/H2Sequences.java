package com.dbw.h2;

import static java.util.Objects.requireNonNull;

import com.dbw.TableName;
import com.dbw.h2.Sequences.Sequence;
import com.dbw.spi.AuditLog;
import com.dbw.spi.UndoLog.SequenceValue;
import com.dbw.spi.portable.Sql;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Gives the {@link Sequences} to a baseline. */
record H2Sequences(Sql sql, CatalogCache catalogs, AuditLog history)
    implements com.dbw.spi.Sequences {

  @Override
  public List<Definition> definitions() {
    return read().values().stream()
        .map(each -> new Definition("", each.next().name(), each.increment(), each.users()))
        .toList();
  }

  @Override
  public List<SequenceValue> values(List<Definition> sequences) {
    Map<TableName, Sequence> present = read();
    return sequences.stream().map(each -> requireNonNull(present.get(each.name())).next()).toList();
  }

  /** H2 does not tell who has drawn from a sequence, so any open write stands in the way. */
  @Override
  public Set<TableName> set(List<SequenceValue> values, long lastNo) {
    Map<TableName, Sequence> present = read();
    if (!history.openWrites().isEmpty() || history.advance().stored().last() != lastNo) {
      return Set.of();
    }
    Set<TableName> names =
        values.stream()
            .map(SequenceValue::name)
            .filter(present::containsKey)
            .collect(Collectors.toSet());
    sql.atomically(
        () ->
            names.forEach(
                name -> H2UndoLog.storeRewind(sql, requireNonNull(present.get(name)).next())));
    Sequences.moves(present, values, List.of()).forEach(sql::execute);
    return names;
  }

  private Map<TableName, Sequence> read() {
    return Sequences.read(sql, catalogs.get());
  }
}

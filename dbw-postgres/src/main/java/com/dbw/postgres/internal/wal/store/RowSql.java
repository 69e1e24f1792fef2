package com.dbw.postgres.internal.wal.store;

import com.dbw.Row;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.Replay.Step;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One plain statement for one step, to be read and picked from a table. Unlike a script, it finds
 * its row by the key alone, and leaves triggers and foreign keys as they are.
 */
final class RowSql {
  private final List<Attribute> attributes;

  private final boolean isPlain;

  /** Takes the table as the dictionary has it, unless it has been dropped. */
  RowSql(Optional<Relation> relation) {
    this.attributes = relation.map(Relation::columns).orElse(List.of());
    this.isPlain = relation.filter(table -> !table.partitioned()).isPresent();
  }

  /** Returns the statement; null if a value that it needs is not known, or nothing changes. */
  @Nullable String of(Step step) {
    Table table = step.table();
    String name = Quote.name(table.name());
    // A table that inherits from this one may have a row with the same key.
    String target = isPlain ? "ONLY " + name : name;
    Row from = step.from();
    Row to = step.to();
    if (Stream.of(from, to)
        .anyMatch(row -> row != null && row.values().contains(Value.Absent.UNKNOWN))) {
      return null;
    } else if (from == null) {
      return to == null ? "TRUNCATE " + target + ";" : insert(name, to);
    }
    List<Integer> identifying = table.key().isEmpty() ? stored(table) : table.key();
    List<Integer> changed = stored(table).stream().filter(step::changes).toList();
    if (identifying.stream().anyMatch(i -> from.get(i).isUnknown())
        || (to != null && changed.isEmpty())) {
      return null;
    }
    String where =
        table.key().isEmpty()
            ? " WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM %s WHERE %s LIMIT 1);"
                .formatted(
                    target,
                    identifying.isEmpty()
                        ? "true"
                        : join(identifying, " AND ", i -> sameText(from, i)))
            : " WHERE " + join(identifying, " AND ", i -> pair(from, i)) + ";";
    return to == null
        ? "DELETE FROM " + target + where
        : "UPDATE " + target + " SET " + join(changed, ", ", i -> pair(to, i)) + where;
  }

  private String insert(String name, Row row) {
    List<Integer> stored = stored(row.table());
    if (stored.isEmpty()) {
      return "INSERT INTO " + name + " DEFAULT VALUES;";
    }
    return "INSERT INTO %s (%s)%s VALUES (%s);"
        .formatted(
            name,
            join(stored, ", ", i -> column(row, i)),
            attributes.stream().anyMatch(Attribute::alwaysIdentity)
                ? " OVERRIDING SYSTEM VALUE"
                : "",
            join(stored, ", ", i -> literal(row, i)));
  }

  private List<Integer> stored(Table table) {
    Set<String> generated =
        attributes.stream()
            .filter(Attribute::generated)
            .map(Attribute::name)
            .collect(Collectors.toSet());
    return IntStream.range(0, table.columns().size())
        .filter(i -> !generated.contains(table.columns().get(i).name()))
        .boxed()
        .toList();
  }

  /** Not every type has an equality. The CASE gives the constant its column's type. */
  private static String sameText(Row row, int position) {
    String column = column(row, position);
    return "%s::text IS NOT DISTINCT FROM (CASE WHEN false THEN %s ELSE %s END)::text"
        .formatted(column, column, literal(row, position));
  }

  private static String pair(Row row, int position) {
    return column(row, position) + " = " + literal(row, position);
  }

  private static String column(Row row, int position) {
    return Quote.name(row.table().columns().get(position).name());
  }

  private static String literal(Row row, int position) {
    return Quote.literal(row.get(position) instanceof Value.Text value ? value.text() : null);
  }

  private static String join(List<Integer> positions, String separator, IntFunction<String> text) {
    return positions.stream().map(text::apply).collect(Collectors.joining(separator));
  }
}

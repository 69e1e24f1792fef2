package com.dbw;

import com.dbw.internal.schema.Matching;
import com.dbw.internal.schema.TableComparison;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's definition before and after a change. If the two have different ids, the table was
 * dropped and created again.
 *
 * @param before null for a new table
 * @param after null for a dropped table
 * @param converted the columns, by their new names, whose values were computed anew although their
 *     type may have stayed, as by {@code ALTER COLUMN … TYPE … USING}
 */
public record SchemaChange(
    @Nullable TableDefinition before, @Nullable TableDefinition after, Set<String> converted) {

  public SchemaChange {
    if (before == null && after == null) {
      throw new IllegalArgumentException("A schema change needs a definition before or after.");
    }
    converted = Set.copyOf(converted);
  }

  /** Makes a change of which no conversion is known, beyond those that a new type shows. */
  public SchemaChange(@Nullable TableDefinition before, @Nullable TableDefinition after) {
    this(before, after, Set.of());
  }

  /**
   * Pairs the tables of two moments, by id and then by name. A pair that does not differ has no
   * {@link #notice}.
   */
  public static List<SchemaChange> between(
      Collection<TableDefinition> before, Collection<TableDefinition> after) {
    List<SchemaChange> changes = new ArrayList<>();
    Matching.pair(
        before,
        after,
        TableDefinition::id,
        TableDefinition::name,
        (old, now) -> changes.add(new SchemaChange(old, now)));
    return changes;
  }

  /** Returns the table's latest definition: the one after, unless it was dropped. */
  public TableDefinition latest() {
    return after != null ? after : Objects.requireNonNull(before);
  }

  /** Returns the table before and after, as far as it was there. */
  public List<Table> tables() {
    return Stream.of(before, after).filter(Objects::nonNull).map(TableDefinition::table).toList();
  }

  /**
   * Returns a notice such as {@code public.orders: added column vip boolean, default false}, or
   * nothing if the definitions do not differ in what both know.
   */
  public Optional<Notice> notice(Database database, Instant at) {
    return new TableComparison(this, false).notice(database, at);
  }
}

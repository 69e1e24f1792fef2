package com.dbw.h2;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.h2.Catalog.Filling;
import com.dbw.h2.Catalog.Relation;
import com.dbw.h2.Catalog.Trigger;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.portable.ForeignKey;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo on H2. Foreign keys stay in force, since H2 can turn them off only for all sessions
 * at once. Nor can it disable a trigger, so a statement that would fire one is refused.
 */
final class H2Replayer extends RowReplayer {
  private final H2Backend backend;
  private Catalog catalog = new Catalog(Map.of(), List.of(), Set.of());

  H2Replayer(Sql sql) {
    this(sql, new H2Backend(sql));
  }

  private H2Replayer(Sql sql, H2Backend backend) {
    super(sql, backend);
    this.backend = backend;
  }

  @Override
  public List<Cascade> cascades(Collection<Table> parents) {
    catalog = backend.catalog();
    return super.cascades(parents);
  }

  @Override
  public void print(Replay replay, Consumer<String> text) {
    catalog = backend.catalog();
    super.print(replay, text);
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    catalog = backend.catalog();
    super.apply(replay, progress);
  }

  private Relation relation(TableName table) {
    return Objects.requireNonNull(catalog.relations().get(table));
  }

  @Override
  protected String literal(Column column, String text) {
    return Literals.of(column, text).orElseThrow();
  }

  @Override
  protected @Nullable String obstacle(Column column, String text) {
    return Literals.of(column, text).isPresent() ? null : "has a damaged value in the history";
  }

  /** The first comparison can use an index. By itself, it may ignore case, padding or an offset. */
  @Override
  protected String matches(Column column, String text) {
    String name = quote(column.name());
    String value = literal(column, text);
    if (Literals.isNested(column)) {
      return name + " IS NOT DISTINCT FROM " + value; // = is unknown if an element is NULL
    } else if (column.type().matches(".*(CHAR|TIME ZONE).*")) {
      return "%1$s = %2$s AND STRINGTOUTF8(%1$s) = STRINGTOUTF8(%2$s)".formatted(name, value);
    }
    return name + " = " + value;
  }

  @Override
  protected String oneRow(TableName table, String condition) {
    return condition + "\nFETCH FIRST ROW ONLY";
  }

  @Override
  protected boolean writes(Step step, int position) {
    return switch (relation(step.table().name()).fillings().get(position)) {
      case COMPUTED -> false;
      case ON_UPDATE -> step.kind() == Kind.INSERT || !Objects.equals(step.from(), step.to());
      case NONE, IDENTITY_ALWAYS -> super.writes(step, position);
    };
  }

  @Override
  protected String insertOptions(Table table) {
    return relation(table.name()).fillings().contains(Filling.IDENTITY_ALWAYS)
        ? " OVERRIDING SYSTEM VALUE"
        : "";
  }

  @Override
  protected List<String> triggers(TableName table, Kind kind) {
    return relation(table).triggers().stream()
        .filter(trigger -> !trigger.isOwn() && trigger.event().equals(kind.name()))
        .map(Trigger::name)
        .toList();
  }

  @Override
  protected List<TableName> cascades(TableName table, Kind kind) {
    return catalog.keysTo(table).stream()
        .filter(key -> key.actsOn(kind))
        .map(ForeignKey::child)
        .toList();
  }

  @Override
  protected void arrange(Iterable<Step> steps, Set<TableName> written, Consumer<Step> next) {
    arrangeByKeys(steps, catalog.keys(), written, next);
  }

  @Override
  protected List<Guarded> checksBefore(Step step, String subject) {
    return unreferenced(step, subject, catalog.keysTo(step.table().name()));
  }

  @Override
  protected String scriptHead() {
    return """
    -- For org.h2.tools.RunScript, which stops and rolls back at the first error.
    SET AUTOCOMMIT OFF;
    """;
  }

  @Override
  protected String script(Guarded statement) {
    String fail = "SELECT SIGNAL('45000', " + Literals.string(statement.refusal()) + ") ";
    if (statement.isQuery()) {
      return fail + "WHERE EXISTS (" + statement.sql() + ");\n";
    }
    String rows = statement.sql().startsWith("DELETE") ? "OLD" : "FINAL";
    return "SET @dbw_rows = (SELECT COUNT(*) FROM %s TABLE (%s));\n%sWHERE @dbw_rows <> 1;\n"
        .formatted(rows, statement.sql(), fail);
  }
}

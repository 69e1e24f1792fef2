package com.dbw.h2;

import com.dbw.Column;
import com.dbw.Operation.Kind;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.h2.H2Catalog.Filling;
import com.dbw.h2.H2Catalog.Relation;
import com.dbw.h2.H2Catalog.Trigger;
import com.dbw.h2.Sequences.Sequence;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Link;
import com.dbw.spi.Replay;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Resetter;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoContext.Checkpoint;
import com.dbw.spi.UndoLog.SequenceValue;
import com.dbw.spi.portable.ForeignKey;
import com.dbw.spi.portable.Layouts;
import com.dbw.spi.portable.RowReplayer;
import com.dbw.spi.portable.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Undo and redo on H2. Foreign keys stay in force, since H2 can turn them off only for all sessions
 * at once. Nor can it disable a trigger, so a statement that would fire one is refused.
 */
final class H2Replayer extends RowReplayer implements Resetter {
  private static final UpdateCascades NO_CASCADES = new UpdateCascades(List.of(), List.of(), true);

  private final H2Backend backend;
  private H2Catalog catalog = new H2Catalog(Map.of(), Constraints.empty(), Map.of());
  private boolean isUndo;
  private UpdateCascades updateCascades = NO_CASCADES;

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
    begin(replay);
    super.print(replay, text);
  }

  @Override
  public void apply(Replay replay, LongConsumer progress) {
    begin(replay);
    super.apply(replay, progress);
  }

  private void begin(Replay replay) {
    catalog = backend.catalog();
    isUndo = replay.isUndo();
    updateCascades = NO_CASCADES;
  }

  @Override
  public boolean reset(Replay replay, LongConsumer progress) {
    try {
      apply(replay, progress);
      return true;
    } catch (Overtaken e) {
      return false;
    }
  }

  /** H2's table locks keep readers out too, so the history is read before the lock even now. */
  @Override
  public boolean resetUnderLock(
      Link second, UndoContext expected, Supplier<Replay> replay, LongConsumer progress) {
    return new H2Replayer(new Sql(second)).reset(replay.get(), progress);
  }

  /** Another session has got in a reset's way. */
  private static final class Overtaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  @Override
  protected void around(Replay replay, Runnable statements) {
    UndoContext context = replay.context();
    if (context.reset() != null) {
      Checkpoint next = Objects.requireNonNull(context.checkpoint());
      lockUnchanged(context.reset().tables(), next);
      H2UndoLog.storeCheckpoint(sql, next);
      Map<TableName, Sequence> present = Sequences.read(sql, catalog);
      for (SequenceValue value : context.reset().sequences()) {
        Sequence sequence = present.get(value.name());
        if (sequence != null && !sequence.next().equals(value)) {
          H2UndoLog.storeRewind(sql, sequence.next());
        }
      }
    }
    H2UndoLog.storeUndo(sql, context.takenBack());
    statements.run();
  }

  private void lockUnchanged(List<TableName> tables, Checkpoint read) {
    try {
      tables.forEach(backend::lock);
    } catch (DatabaseException e) {
      throw e.reason() == Reason.BLOCKED ? new Overtaken() : e;
    }
    List<String> written =
        sql.texts(
            "SELECT layout_id FROM dbw.dbw_log WHERE op_no = 0"
                + " UNION SELECT layout_id FROM dbw.dbw_log WHERE op_no > ?",
            read.no());
    if (!backend.fingerprint().equals(read.version())
        || tables.stream().anyMatch(each -> written.contains(Layouts.id(relation(each).table())))) {
      throw new Overtaken();
    }
  }

  /** Sequences come last, since no rollback would take their change back. */
  @Override
  protected List<String> closing(Replay replay) {
    UndoContext context = replay.context();
    if (context.atLeast().isEmpty() && context.reset() == null) {
      return List.of();
    }
    return Sequences.moves(
        Sequences.read(sql, catalog),
        context.reset() == null ? List.of() : context.reset().sequences(),
        context.atLeast());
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
    return catalog.constraints().keysTo(table).stream()
        .filter(key -> key.actsOn(kind))
        .map(ForeignKey::child)
        .toList();
  }

  @Override
  protected void arrange(Iterable<Step> steps, Set<TableName> written, Consumer<Step> next) {
    Constraints all = catalog.constraints();
    Iterable<Step> own = steps;
    if (changesCascadingKey(steps)) {
      updateCascades = new UpdateCascades(steps, all.cascadingUpdates(), isUndo);
      own = updateCascades.causes();
    }
    arrangeByKeys(
        new UniqueOrder(all.uniqueKeys()).arrange(own),
        all.foreignKeys(),
        written,
        next.andThen(step -> updateCascades.passChecks(step, next)));
  }

  private boolean changesCascadingKey(Iterable<Step> steps) {
    return !catalog.constraints().cascadingUpdates().isEmpty()
        && StreamSupport.stream(steps.spliterator(), false)
            .anyMatch(step -> !changedCascadingKeys(step).isEmpty());
  }

  private List<ForeignKey> changedCascadingKeys(Step step) {
    return catalog.constraints().cascadingUpdates().stream()
        .filter(key -> UpdateCascades.changes(step, key))
        .toList();
  }

  @Override
  protected List<Guarded> checksBefore(Step step, String subject) {
    List<ForeignKey> keys = new ArrayList<>(catalog.constraints().keysTo(step.table().name()));
    keys.removeAll(changedCascadingKeys(step));
    return unreferenced(step, subject, keys);
  }

  /** A new key must have taken along no more rows than the steps know of. */
  @Override
  protected List<Guarded> checksAfter(Step made, String subject) {
    Step step = updateCascades.original(made);
    List<Guarded> checks = new ArrayList<>();
    for (ForeignKey key : changedCascadingKeys(step)) {
      String query =
          "SELECT 1 WHERE (SELECT COUNT(*) FROM %s WHERE %s) <> %s"
              .formatted(
                  quote(key.child()),
                  refersTo(Objects.requireNonNull(step.to()), key),
                  updateCascades.children(step, key));
      checks.add(
          new Guarded(
              query, true, subject, ": other rows of " + key.child() + " refer to it now."));
    }
    return checks;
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

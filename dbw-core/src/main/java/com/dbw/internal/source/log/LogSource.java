package com.dbw.internal.source.log;

import com.dbw.Database;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Scripts;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.cache.BoundedCache;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.LayoutHistory;
import com.dbw.internal.mask.LogMasks;
import com.dbw.internal.mask.StoredLayouts;
import com.dbw.internal.names.TableInheritance;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.EventRecorder;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.text.JsonPath;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.CascadeCheck;
import com.dbw.internal.undo.ImmediateUndo;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.internal.undo.ScriptOutputs;
import com.dbw.internal.undo.ScriptSchemaCheck;
import com.dbw.spi.LogMining.Dictionary;
import com.dbw.spi.LogMining.Log;
import com.dbw.spi.LogMining.Survey;
import com.dbw.spi.LogMining.Visibility;
import com.dbw.spi.LogRange;
import com.dbw.spi.LogTables;
import com.dbw.spi.Replayer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A range of a database's own log. Its plan reads the log once, for commits and migrations. There
 * is nothing to start, and it is never live.
 */
public final class LogSource implements ChangeSource {
  /** The share of the progress bar that the plan's pass over the log gets. */
  private static final double PLAN_SHARE = 0.25;

  private final Log log;
  private final Dictionary dictionary;
  private final Request request;
  private final DoubleConsumer progress;
  private final List<String> warnings = new ArrayList<>();
  private @Nullable Survey survey;
  private LogTables chosen = LogTables.ALL;
  private View view;

  /**
   * What is asked of a log.
   *
   * @param only the tables that are meant, of those that the target lists
   * @param target null if no server is used. Then {@code server} is null too
   */
  public record Request(
      LogRange range,
      TableList only,
      View view,
      @Nullable Target target,
      @Nullable ManagedLink server) {}

  /** The progress goes from 0 to 1, over the plan and one reading. */
  public LogSource(Log log, Dictionary dictionary, Request request, DoubleConsumer progress) {
    Target target = request.target;
    this.log = log;
    this.dictionary = dictionary;
    this.request = request;
    this.progress = progress;
    this.view = target == null ? request.view : request.view.and(target.ignore(), target.mask());
  }

  @Override
  public Database database() {
    return dictionary.database();
  }

  @Override
  public String subject() {
    return Words.count(tables().size(), "table") + " in the log";
  }

  @Override
  public List<TableName> tables() {
    return List.copyOf(survey().tables());
  }

  @Override
  public List<TableName> plan(boolean mayUseCache) {
    survey = log.survey(dictionary, request.range, done -> progress.accept(done * PLAN_SHARE));
    chosen = chooseTables(survey.tables());
    ManagedLink server = request.server;
    LogMasks masks =
        new LogMasks(
            survey.columns(),
            server != null && !view.mask().isEmpty()
                ? StoredLayouts.history(server)
                : new LayoutHistory());
    checkColumns(masks.columns());
    view = masks.apply(view, warnings::add);
    return tables();
  }

  private LogTables chooseTables(Set<TableName> existing) {
    LogTables asked = choice(request.only, existing, null);
    Target target = request.target;
    if (target == null || request.server == null) {
      return asked;
    }
    String schema =
        target.file() == null ? null : request.server.connector().endpoint().defaultSchema();
    LogTables listed = choice(target.tables(), existing, schema);
    for (TableList.Entry entry : request.only.named()) {
      if (existing.stream().noneMatch(listed.wanted().and(entry.matcher(existing, null)))) {
        throw new UsageException(
            "%s: the config leaves out '%s'. Add it to its tables, or use a URL."
                .formatted(entry.origin(), entry.text()));
      }
    }
    return asked.and(listed);
  }

  /** A table that has stopped inheriting is still found by its parent's name, but not excluded. */
  private LogTables choice(TableList list, Set<TableName> existing, @Nullable String schema) {
    list.check(existing, schema);
    TableList included =
        new TableList(list.entries().stream().filter(entry -> !entry.excludes()).toList());
    List<TableList.Entry> orAnyOther = new ArrayList<>(list.entries());
    orAnyOther.add(TableList.Entry.parse("*.*", false, ""));
    Predicate<TableName> allowed =
        new TableInheritance(survey().ancestors(false))
            .matcher(new TableList(orAnyOther), existing, schema);
    return new LogTables(
        new TableInheritance(survey().ancestors(true))
            .matcher(withHeirs(included), existing, schema)
            .and(allowed),
        allowed.negate());
  }

  /**
   * Spells out a list that means all tables of a schema, so that it finds the tables that inherit
   * from those too. The chunks of a hypertable are in another schema.
   */
  static TableList withHeirs(TableList list) {
    return list.entries().isEmpty() ? TableList.of(List.of("*"), "") : list;
  }

  /** A mask or a row filter must name a column. An ignored column that does not is a warning. */
  private void checkColumns(KnownColumns columns) {
    columns.requireMasks(view.mask());
    UnaryOperator<String> lacking =
        name -> "No table has a column '%s'.%s".formatted(name, columns.suggestion(name));
    for (String name : view.filter().row().keySet()) {
      if (columns.lack(name) && columns.lack(JsonPath.columnOf(name))) {
        throw new UsageException(lacking.apply(name));
      }
    }
    view.ignore().entries().stream().filter(columns::lack).map(lacking).forEach(warnings::add);
  }

  @Override
  public void start(boolean waitForLocks) {}

  @Override
  public Pipeline.Input read(boolean live) {
    return read(UnaryOperator.identity());
  }

  /** Returns the changes under an adjusted view. */
  public Pipeline.Input read(UnaryOperator<View> adjust) {
    DoubleConsumer rest = done -> progress.accept(PLAN_SHARE + done * (1 - PLAN_SHARE));
    return new Pipeline.Input(survey().source(chosen, rest), filter(adjust));
  }

  @Override
  public SourceRecording record() {
    return new EventRecorder(read(false).source(), () -> {}, this::filter, false);
  }

  private EventFilter filter(UnaryOperator<View> adjust) {
    return new EventFilter(adjust.apply(view), this::covers);
  }

  /**
   * Tests only the exclusions. The log's reader has already chosen the tables, by their last names;
   * this also hides changes from a time when a table had an excluded name.
   */
  @Override
  public boolean covers(Table table) {
    return !chosen.excluded().test(table.watchedName());
  }

  @Override
  public KnownColumns columns() {
    return new LogMasks(survey().columns(), new LayoutHistory()).columns();
  }

  @Override
  public Optional<Scripts> scripts() {
    return Optional.of(scripts(() -> false, false));
  }

  /**
   * Like {@link #scripts()}, with a shorter refusal if the user has just been shown a gap.
   *
   * @param rowsOnly whether an undo may cross schema changes that its rows still fit
   */
  public Scripts scripts(BooleanSupplier gapWasShown, boolean rowsOnly) {
    return new ScriptOutputs(scriptSource(dictionary.replayer(), gapWasShown, rowsOnly));
  }

  /**
   * Takes back the whole operations that a feed gives, in the target's database.
   *
   * @return false if there were none
   */
  public boolean undo(Consumer<Output> feed, boolean rowsOnly) {
    ManagedLink server = request.server;
    if (server == null) {
      throw new UsageException("Nothing can be applied without a database. Name it too.");
    }
    Replayer replayer = server.connector().dialect().replayer(server);
    return ImmediateUndo.apply(scriptSource(replayer, () -> false, rowsOnly), feed);
  }

  private ScriptOutput.Source scriptSource(
      Replayer replayer, BooleanSupplier gapWasShown, boolean rowsOnly) {
    ScriptSchemaCheck schema = new ScriptSchemaCheck(() -> survey().schemaChanges());
    return new ScriptOutput.Source(
        replayer,
        ColumnRules.byName(view),
        buffer -> {
          if (gapWasShown.getAsBoolean()) {
            throw new UndoRefusedException("No script is printed across a gap.");
          }
          schema.requireRowsFit(buffer);
          if (!rowsOnly) {
            schema.requireNoneUntil(
                buffer.latest(),
                buffer,
                "To take back the rows and leave the schema as it is, add --rows-only.");
          }
          return buffer.replay(
              replayer, CascadeCheck.withoutHistory(view.filter(), survey().complete(chosen)));
        });
  }

  /** The log belongs to whoever opened it. */
  @Override
  public void close() {}

  public Survey survey() {
    return Objects.requireNonNull(survey, "The plan comes first");
  }

  public View view() {
    return view;
  }

  /** Returns what a table that keeps the result may hold. */
  public Visibility visibility() {
    EventFilter filter = new EventFilter(view, table -> true);
    ColumnRules rules = ColumnRules.byName(view);
    BoundedCache<Table, Boolean> hasMasked = new BoundedCache<>();
    return new Visibility() {
      @Override
      public @Nullable Operation apply(Operation whole) {
        return filter.apply(whole);
      }

      @Override
      public boolean hasMasked(Table table) {
        return !view.mask().isEmpty()
            && hasMasked.get(table, any -> !rules.masked(table).isEmpty());
      }
    };
  }

  public List<String> warnings() {
    return List.copyOf(warnings);
  }
}

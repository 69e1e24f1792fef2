package com.dbw.internal.source.trigger;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Point;
import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.config.Retention;
import com.dbw.feed.View;
import com.dbw.internal.history.HistoryReader;
import com.dbw.internal.history.HistoryTrimmer;
import com.dbw.internal.history.Position;
import com.dbw.internal.history.RecordedRange;
import com.dbw.internal.history.SelectedRange;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.history.StoredHistory;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.ChangeCollector;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.undo.CatalogCache;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One database's history, as the sources of a session read it. Usually that is one source. If
 * several targets lead to the database, the first one's history reads for all of them.
 */
public final class SharedHistory implements SourceHistory {
  private final TriggerSource reader;
  private final List<TriggerSource> sources = new ArrayList<>();
  private @Nullable ChangeCollector collector;
  private volatile @Nullable HistoryReader latest;

  SharedHistory(TriggerSource reader) {
    this.reader = reader;
    sources.add(reader);
  }

  @Override
  public Database database() {
    return reader.database();
  }

  @Override
  public Range stored() {
    return log().advance().stored();
  }

  @Override
  public long mark(String name) {
    long no = now(reader.notifier().listener()).no();
    log().mark(name, no);
    return no;
  }

  @Override
  public OptionalDouble progress() {
    HistoryReader reading = latest;
    return reading == null ? OptionalDouble.empty() : reading.progress();
  }

  @Override
  public long deleteOldest(long count) {
    return reader.stored().deleteOldest(count);
  }

  @Override
  public void plan(Selection selection) {
    // A list has today's names, and a stored operation or gap has the name of its time.
    if (!(selection instanceof Selection.Nothing) && reader.isNarrowed()) {
      reader.formerNames();
      reader.checkSelectable();
    }
    if (selection instanceof Selection.SinceMark since) {
      checkMark(since.name());
    } else if (selection instanceof Selection.Until until) {
      plan(until.selection());
      if (until.end() instanceof Point.Mark mark) {
        checkMark(mark.name());
      }
    }
  }

  private void checkMark(String name) {
    SelectionResolver.mark(name, reader.isInstalled() ? log().marks() : Map.of());
  }

  @Override
  public Timeline timeline() {
    return new StoredTimeline(this);
  }

  @Override
  public Map<TableName, Set<TableName>> formerNames() {
    Map<TableName, Set<TableName>> names = new LinkedHashMap<>();
    reader.formerNames().forEach(name -> names.put(name, reader.tableNames().namesOf(name)));
    return names;
  }

  @Override
  public boolean join(SourceHistory other, boolean reachable) {
    return other instanceof SharedHistory that
        && (reachable ? identity().equals(that.identity()) : address().equals(that.address()))
        && sources.add(that.reader);
  }

  /** Returns the same text for one history, whichever address or role it is reached by. */
  public String identity() {
    return log().advance().lineage() + "/" + log().instance().orElseGet(this::address);
  }

  private String address() {
    return reader.link().connector().address();
  }

  @Override
  public Reading open(Selection selection) {
    return open(selection, UnaryOperator.identity());
  }

  @Override
  public Reading open(Selection selection, UnaryOperator<View> adjust) {
    return open(selection, adjust, table -> true);
  }

  /** Opens it for those of the shown tables that pass a test. */
  Reading open(Selection selection, UnaryOperator<View> adjust, Predicate<Table> tables) {
    return open(selection, history(), adjust, tables, false);
  }

  private Reading open(
      Selection selection,
      StoredHistory history,
      UnaryOperator<View> adjust,
      Predicate<Table> tables,
      boolean forUndo) {
    List<Notice> notices = new ArrayList<>();
    sources.forEach(source -> source.uncaptured(selection, tables).ifPresent(notices::add));
    Extent extent = history.extentFor(selection);
    return new Reading() {
      @Override
      public Extent extent() {
        return extent;
      }

      @Override
      public SelectionResolver resolver() {
        return new SelectionResolver(log(), extent, filter(adjust, tables, operation -> true));
      }

      @Override
      public List<NoticeEntry> notices(SelectedRange range) {
        List<NoticeEntry> entries = new ArrayList<>();
        List<NoticeEntry> others = reader(range, entries::add).notices();
        entries.addAll(others);
        return entries;
      }

      private HistoryReader reader(SelectedRange range, @Nullable Consumer<NoticeEntry> pauses) {
        notices.addAll(takeNotices());
        return history.open(
            selection, range, extent, tables.and(SharedHistory.this::shows), notices, pauses);
      }

      @Override
      public Pipeline.Input input(SelectedRange range, boolean live) {
        HistoryReader past = reader(range, null);
        latest = past;
        Predicate<Operation> inTime = range.cut(extent);
        EventFilter filter =
            filter(adjust, tables, forUndo ? inTime.or(SharedHistory::refuseCut) : inTime);
        if (!forUndo) { // which must also meet a damaged record of any other table
          past.skipBy(log(), filter, range);
        }
        return live
            ? new Pipeline.Input(
                new LiveHistoryReader(SharedHistory.this, past, extent), filter, database())
            : new Pipeline.Input(past, filter);
      }
    };
  }

  /** Returns the input of a database that is down. */
  Pipeline.Input fromWhenItComesUp() {
    return new Pipeline.Input(
        new LiveHistoryReader(this, null, null), filter(UnaryOperator.identity()), database());
  }

  /** Takes up new tables, waiting for them if need be, and returns this moment's position. */
  Position now(Consumer<Notice> notices) {
    return now(notices, new CatalogCache(reader.capture(), reader.link(), false));
  }

  /** Like {@link #now(Consumer)}. The tables are passed over if the cache knows of no DDL. */
  Position now(Consumer<Notice> notices, CatalogCache catalog) {
    return reader
        .link()
        .call(
            connection -> {
              Extent extent =
                  catalog.refresh(
                      () -> {
                        sources.forEach(TriggerSource::takeUpNewTables);
                        return true;
                      });
              takeNotices().forEach(notices);
              return history().endOf(extent, notices);
            });
  }

  /** Returns what has committed between a position and now. */
  RecordedRange since(Position start) {
    return since(start, new CatalogCache(reader.capture(), reader.link(), false));
  }

  RecordedRange since(Position start, CatalogCache catalog) {
    return reader
        .link()
        .call(
            connection -> {
              List<Notice> notices = new ArrayList<>();
              Extent extent =
                  catalog.refresh(
                      () -> {
                        notices.addAll(fromEach(TriggerSource::scanTables));
                        return notices.isEmpty();
                      });
              return new RecordedRange(history(), start, extent, notices);
            });
  }

  @Override
  public synchronized ChangeCollector collector() {
    if (collector == null) {
      collector = new HistoryCollector(this);
    }
    return collector;
  }

  @Override
  public void requireUndo() {
    var unused = undoer(table -> true).scriptSource();
  }

  @Override
  public Undo undo(Selection selection) {
    return reader.recorded(new UndoSelector(this).undo(selection));
  }

  @Override
  public Reset reset(String mark, boolean rowsOnly, Runnable plan) {
    return new UndoSelector(this).reset(mark, rowsOnly, plan);
  }

  @Override
  public Undo undo(Pipeline.Input operations) {
    return undoer(table -> true).prepare(output -> drainForUndo(operations, output));
  }

  /**
   * Adds the schema changes of the tables that are not shown: {@code -t ledger} must not hide a
   * migration from the undo of its ledger's row. Their gaps, which have no id, stay out.
   */
  void drainForUndo(Pipeline.Input input, Output output) {
    EventFilter schemaChanges =
        new EventFilter(
            reader.view().whole(),
            reader.columnRules(),
            table -> !table.id().isEmpty(),
            operation -> false);
    Pipeline.drain(new Pipeline.Input(input.source(), input.filter().or(schemaChanges)), output);
  }

  /** Opens the history for an undo, with a view that {@code adjust} makes {@link View#whole}. */
  Reading openForUndo(Selection selection, UnaryOperator<View> adjust) {
    return open(
        selection, reader.storedAs(adjust.apply(reader.view())), adjust, table -> true, true);
  }

  /** Returns a selection as an undo needs it: unmasked, and with every doubt as a gap. */
  Pipeline.Input wholeRows(Selection selection) {
    Reading reading =
        open(selection, reader.storedAs(reader.view().whole()), View::whole, table -> true, false);
    SelectedRange range = SelectionResolver.resolve(selection, List.of(reading.resolver())).get(0);
    return reading.input(range, false);
  }

  /**
   * A transaction that runs from 14:29 to 14:31 is only partly "since 14:30". To take back that
   * part would leave a state that the database has never had.
   */
  private static boolean refuseCut(Operation early) {
    throw new UndoRefusedException(
        ("Transaction %s was under way at the selection's time, and made No. %d before it. Choose"
                + " another time, or select by number with --since or --no.")
            .formatted(early.transaction().id(), early.no()));
  }

  /** The test says which of the shown tables' operations are all there. */
  HistoryUndo undoer(Predicate<Table> tables) {
    return undoer(tables, new CatalogCache(reader.capture(), reader.link(), false));
  }

  HistoryUndo undoer(Predicate<Table> tables, CatalogCache catalog) {
    return new HistoryUndo(
        reader.link(),
        reader.capture(),
        catalog,
        reader.columnRules(),
        tables.and(reader::shows),
        reader.tableNames()::namesOf);
  }

  /** Returns a filter that shows each table as the first source does that has it. */
  @Override
  public EventFilter filter(UnaryOperator<View> adjust) {
    return filter(adjust, operation -> true);
  }

  EventFilter filter(UnaryOperator<View> adjust, Predicate<Operation> selected) {
    return filter(adjust, table -> true, selected);
  }

  EventFilter filter(
      UnaryOperator<View> adjust, Predicate<Table> tables, Predicate<Operation> selected) {
    return sources.stream()
        .map(
            source ->
                new EventFilter(
                    adjust.apply(source.view()),
                    source.columnRules(),
                    tables.and(source::shows),
                    selected))
        .reduce(EventFilter::or)
        .orElseThrow();
  }

  private boolean shows(Table table) {
    return sources.stream().anyMatch(source -> source.shows(table));
  }

  /** Returns what the sources have found out about their tables, and not yet reported. */
  List<Notice> takeNotices() {
    return fromEach(source -> source.scanner().takeNotices());
  }

  /** Sources with a table in common each notice what happens to it, which is reported once. */
  private List<Notice> fromEach(Function<TriggerSource, List<Notice>> notices) {
    Map<String, Notice> byMessage = new LinkedHashMap<>();
    for (TriggerSource source : sources) {
      notices.apply(source).forEach(notice -> byMessage.putIfAbsent(notice.message(), notice));
    }
    return List.copyOf(byMessage.values());
  }

  /** Returns the reader's history, which also reports the gaps that the others' starts found. */
  StoredHistory history() {
    sources.stream().skip(1).forEach(other -> reader.stored().announceGapsOf(other.stored()));
    return reader.stored();
  }

  /** Of several limits, the one that keeps most counts. */
  Optional<HistoryTrimmer> trimmer() {
    return sources.stream()
        .map(source -> source.target().retention())
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(Retention::limit))
        .map(retention -> new HistoryTrimmer(log(), retention));
  }

  List<TriggerSource> sources() {
    return sources;
  }

  TriggerSource reader() {
    return reader;
  }

  AuditLog log() {
    return reader.capture().log();
  }
}

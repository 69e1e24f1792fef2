package com.dbw.internal.source.log;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.Scripts;
import com.dbw.Table;
import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.StreamConnections;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.StoredLayouts;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.provision.WatchSpec;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.EventRecorder;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.CascadeCheck;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.internal.undo.ScriptOutputs;
import com.dbw.internal.undo.ScriptSchemaCheck;
import com.dbw.spi.LogMining;
import com.dbw.spi.LogStream;
import com.dbw.spi.Replayer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One target under WAL capture: the database's own log, as it is written. It installs nothing. */
public final class LiveLogSource implements ChangeSource {
  private final Target target;
  private final ManagedLink link;
  private final SourceOptions options;
  private final View view;
  private final @Nullable String schema;
  private final LiveTables tables;
  private final ColumnRules columnRules;
  private final LogStream stream;
  private final Queue<Notice> remarks = new ConcurrentLinkedQueue<>();
  private final Set<TableName> skipped = new HashSet<>();
  private volatile @Nullable LiveLogReader reader;
  private boolean isStarted;

  /** Does not use the link yet. */
  public LiveLogSource(Target target, ManagedLink link, SourceOptions options) {
    Connector connector = link.connector();
    this.target = target;
    this.link = link;
    this.options = options;
    this.view = options.viewOf(target);
    this.schema = WatchSpec.schemaOf(target, connector.endpoint());
    this.tables = new LiveTables(target.tables(), schema, options.scope());
    this.columnRules = ColumnRules.of(view, tables.layouts());
    this.stream =
        connector
            .service(LogMining.class, LogMining::type)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The %s dialect has no WAL capture. Use trigger."
                            .formatted(connector.dialect().type())))
            .stream(link, new StreamConnections(connector), new StreamListener());
  }

  @Override
  public Database database() {
    return link.database();
  }

  @Override
  public String subject() {
    return Words.count(tables().size(), "table") + " by WAL capture";
  }

  @Override
  public List<TableName> tables() {
    return tables.watched();
  }

  @Override
  public TableKeys keys(TableName table) {
    return link.connector().dialect().keys(link, table);
  }

  @Override
  public List<TableName> plan(boolean mayUseCache) {
    LogStream.Tables found = stream.plan();
    tables.add(found);
    List<TableName> names = found.all().stream().map(Table::name).toList();
    if (target.file() != null) {
      target.tables().check(names, schema);
    }
    tables.requireWatchable(target.tables(), schema, found);
    tables.requireWatchable(options.scope().list(), null, found);
    if (!view.mask().isEmpty() || !view.ignore().isEmpty()) {
      StoredLayouts.read(link).forEach(tables.layouts()::add);
    }
    return names;
  }

  @Override
  public void start(boolean waitForLocks) {
    if (view.withQuery()) {
      remark("WAL capture gives no statement text.");
    }
    stream.start();
    isStarted = true;
    while (!remarks.isEmpty()) {
      options.notices().accept(remarks.remove());
    }
  }

  @Override
  public void warnOfUnknownColumns(Supplier<KnownColumns> ofAllSources) {
    for (String entry : view.namedColumns().entries()) {
      KnownColumns columns = ofAllSources.get();
      if (columns.lack(entry)) {
        remark("No table has a column '%s'.%s".formatted(entry, columns.suggestion(entry)));
      }
    }
  }

  @Override
  public Pipeline.Input read(boolean live) {
    LiveLogReader opened = openReader();
    if (!live) {
      opened.endHere();
    }
    return new Pipeline.Input(opened, filter(UnaryOperator.identity()), live ? database() : null);
  }

  @Override
  public SourceRecording record() {
    LiveLogReader opened = openReader();
    return new EventRecorder(opened, opened::endHere, this::filter, false);
  }

  @Override
  public boolean covers(Table table) {
    return tables.covers(table);
  }

  @Override
  public KnownColumns columns() {
    return tables.layouts().columns();
  }

  @Override
  public Optional<String> whyNoHistory() {
    return Optional.of(
        "%s is under WAL capture. Use triggers, the default: leave out --capture, or set 'capture: trigger' in a config."
            .formatted(database().name()));
  }

  @Override
  public Optional<Scripts> scripts() {
    Replayer replayer = link.connector().dialect().replayer(link);
    ScriptSchemaCheck schemaCheck = new ScriptSchemaCheck(this::recentSchemaChanges);
    CascadeCheck cascades =
        CascadeCheck.withoutHistory(
            view.filter(),
            table ->
                tables.unseen().stream().noneMatch(each -> each.watchedName().equals(table))
                    && EventFilter.passes(table, tables::shows));
    return Optional.of(
        new ScriptOutputs(
            new ScriptOutput.Source(
                replayer,
                columnRules,
                buffer -> {
                  schemaCheck.requireRowsFit(buffer);
                  schemaCheck.requireNoneUntil(
                      buffer.latest(),
                      buffer,
                      "To take back the rows alone, use dbw wal with --tx and --rows-only.");
                  return buffer.replay(replayer, cascades);
                })));
  }

  @Override
  public void close() {
    stream.close();
  }

  private LiveLogReader openReader() {
    LiveLogReader opened = new LiveLogReader(database(), stream, remarks, !isStarted);
    reader = opened;
    return opened;
  }

  private List<Notice> recentSchemaChanges() {
    LiveLogReader opened = reader;
    return opened == null ? List.of() : opened.recentSchemaChanges();
  }

  private EventFilter filter(UnaryOperator<View> adjust) {
    return new EventFilter(adjust.apply(view), columnRules, tables::shows, operation -> true);
  }

  private void remark(String message) {
    remarks.add(Notice.now(database(), Cause.NOT_APPLIED, null, message));
  }

  private final class StreamListener implements LogStream.Listener {
    @Override
    public void tablesChanged(LogStream.Tables now) {
      tables.add(now);
      List<TableName> unseen = tables.unseen().stream().map(Table::name).toList();
      skipped.retainAll(unseen);
      unseen.stream()
          .filter(name -> !skipped.contains(name))
          .collect(Collectors.groupingBy(now.unseen()::get, TreeMap::new, Collectors.toList()))
          .forEach(
              (reason, names) ->
                  remark("Skipping %s: %s.".formatted(Words.abridged(names), reason)));
      skipped.addAll(unseen);
    }

    @Override
    public boolean wants(Table table) {
      return tables.shows(table);
    }

    @Override
    public void remark(String message) {
      LiveLogSource.this.remark(message);
    }
  }
}

package com.dbw.internal.source.query;

import com.dbw.Database;
import com.dbw.Notice.Cause;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.names.TableNames;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.EventRecorder;
import com.dbw.internal.source.Notifier;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceOptions.BaselineUse;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.text.Words;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The watch of one query. Without a kept baseline, it compares with its own first result. */
public final class QuerySource implements ChangeSource {
  private final Query query;
  private final Target target;
  private final SourceOptions options;
  private final View view;
  private final Notifier notifier;
  private final QueryRunner runner;
  private final QueryPoller poller;
  private Baselines.@Nullable Claim claim;
  private boolean baselineIsLoaded;
  private @Nullable Snapshot baseline;
  private @Nullable Snapshot first;

  /**
   * Does not use the link yet.
   *
   * @param alone whether nothing else is watched, so that a result that cannot be compared ends the
   *     feed. Beside other sources it is reported, and the query is tried again
   */
  public QuerySource(
      Query query, Target target, ManagedLink link, SourceOptions options, boolean alone) {
    this.query = query;
    this.target = target;
    this.options = options;
    this.view = options.viewOf(target);
    this.notifier = new Notifier(link.database(), options.notices());
    this.runner = new QueryRunner(query, link, view.mask());
    this.poller = new QueryPoller(link.database(), query, runner, alone, this::save);
  }

  @Override
  public Database database() {
    return notifier.database();
  }

  @Override
  public String subject() {
    return query.subject();
  }

  @Override
  public List<TableName> tables() {
    return List.of(new TableName(null, query.name()));
  }

  @Override
  public List<TableName> plan(boolean mayUseCache) {
    if (options.baselines() != null && !baselineIsLoaded) {
      loadBaseline(options.baselines());
      baselineIsLoaded = true;
    }
    first = runner.fetch(baseline);
    return tables();
  }

  private void loadBaseline(BaselineUse use) {
    Baselines baselines = new Baselines(use.folder(), target.database());
    if (use.advances()) {
      claim = claim != null ? claim : baselines.new Claim(query.name()); // a plan may be repeated
      baseline = baselines.load(query).orElse(null);
    } else {
      baseline = baselines.load(query).orElseThrow(() -> baselines.missing(query.name()));
    }
  }

  @Override
  public void start(boolean waitForLocks) {
    Snapshot result = Objects.requireNonNull(first, "The plan comes first");
    runner.warnings().forEach(warning -> notifier.tell(Cause.NOT_APPLIED, warning));
    if (baseline == null && claim != null) {
      save(result);
      notifier.tell(
          Cause.HOUSEKEEPING,
          "Took the baseline '%s' of %s."
              .formatted(query.name(), Words.count(result.rows().size(), "row")));
    }
    poller.begin(baseline == null ? result : baseline, result);
    baseline = null;
    first = null;
  }

  private void save(Snapshot shown) {
    if (claim != null) {
      claim.save(query, shown);
    }
  }

  @Override
  public Pipeline.Input read(boolean live) {
    if (!live) {
      poller.once();
    }
    return new Pipeline.Input(poller, filter(UnaryOperator.identity()), live ? database() : null);
  }

  @Override
  public SourceRecording record() {
    return new EventRecorder(poller, poller::endHere, this::filter, true);
  }

  private EventFilter filter(UnaryOperator<View> adjust) {
    return new EventFilter(
        adjust.apply(view),
        table ->
            covers(table)
                && options.scope().includes(new TableNames(Set.of(table.name()), Set.of())));
  }

  @Override
  public boolean covers(Table table) {
    return tables().contains(table.name());
  }

  @Override
  public KnownColumns columns() {
    return runner.columns();
  }

  @Override
  public KnownColumns columnsOfDatabase() {
    return runner.ofDatabase();
  }

  /**
   * Only a target's first query warns, and only if the target has no source for tables, which
   * would.
   */
  @Override
  public void warnOfUnknownColumns(Supplier<KnownColumns> ofAllSources) {
    if (query.equals(target.queries().get(0)) && !target.watchesTables()) {
      for (String entry : view.namedColumns().entries()) {
        KnownColumns watched = ofAllSources.get();
        if (watched.lack(entry)) {
          notifier.tell(
              Cause.NOT_APPLIED,
              "No watched query has a column '%s'.%s".formatted(entry, watched.suggestion(entry)));
        }
      }
    }
  }

  @Override
  public Optional<String> whyNoHistory() {
    return target.watchesTables()
        ? Optional.empty()
        : Optional.of(
            "only queries are watched in %s. Add 'tables:' to its config."
                .formatted(database().name()));
  }

  @Override
  public void close() {
    if (claim != null) {
      claim.close();
    }
  }
}

package com.dbw.internal.source.query;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.mask.Columns;
import com.dbw.internal.source.Follower;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The watch of one query. By default its baseline is the first result, and ends with the run. */
public final class QueryWatch implements Follower {
  private final Query query;
  private final Target target;
  private final Database database;
  private final View view;
  private final ColumnList named;
  private final Consumer<Notice> messages;
  private final Fetching fetching;
  private final QuerySource source;
  private Baselines.@Nullable Claim claim;
  private @Nullable Snapshot baseline;
  private @Nullable Snapshot first;

  /**
   * Does not connect yet.
   *
   * @param alone whether nothing else is watched, so that a result that cannot be compared ends the
   *     feed. Beside other sources it is told of, and tried again
   */
  public QueryWatch(
      Query query,
      Target target,
      ManagedLink link,
      View view,
      boolean alone,
      Consumer<Notice> messages) {
    this.query = query;
    this.target = target;
    this.database = link.database();
    this.view = view.and(target.ignore(), target.mask());
    this.named = view.namedColumns();
    this.messages = messages;
    this.fetching = new Fetching(query, link, this.view.mask());
    this.source = new QuerySource(database, query, fetching, alone, this::save);
  }

  /** Returns the target that it belongs to. */
  public Target target() {
    return target;
  }

  /**
   * Before {@link #inspect}: starts from the baseline of the query's name, or takes one, and
   * advances it whenever changes have been shown.
   */
  public void keepIn(Baselines baselines) {
    claim = baselines.new Claim(query.name());
    baseline = baselines.load(query).orElse(null);
  }

  /** Before {@link #inspect}: starts from the baseline of the query's name, and leaves it so. */
  public void peekIn(Baselines baselines) {
    baseline = baselines.load(query).orElseThrow(() -> baselines.missing(query.name()));
  }

  /** Makes the source end after the result that {@link #inspect} has read. */
  public void once() {
    source.once();
  }

  @Override
  public Database database() {
    return database;
  }

  @Override
  public View view() {
    return view;
  }

  @Override
  public Optional<String> remedy() {
    return target.watchesTables()
        ? Optional.empty()
        : Optional.of(
            "only queries are watched in %s. Add 'tables:' to its config."
                .formatted(database.name()));
  }

  @Override
  public boolean seesEveryChange() {
    return false;
  }

  @Override
  public List<TableName> inspect() {
    first = fetching.fetch(baseline);
    return List.of(name());
  }

  /** After {@link #inspect}: returns the result's columns, as masks can name them. */
  public Columns columns() {
    return fetching.columns();
  }

  /** After {@link #inspect}: returns the columns of its database, whether it reads them or not. */
  public Columns columnsOfDatabase() {
    return fetching.ofDatabase();
  }

  /** Points out the names that fit no watched column. A config's tables do that themselves. */
  public void pointOutUnknown(Columns watched) {
    if (query.equals(target.queries().get(0)) && !target.watchesTables()) {
      for (String entry : named.entries()) {
        if (watched.lack(entry)) {
          tell("No watched query has a column '%s'.%s".formatted(entry, watched.suggestion(entry)));
        }
      }
    }
  }

  @Override
  public boolean covers(Table table) {
    return table.name().equals(name());
  }

  @Override
  public void start(boolean waitForAll) {
    Snapshot result = Objects.requireNonNull(first, "inspect comes first");
    if (baseline == null && claim != null) {
      save(result);
      tell(
          "Took the baseline '%s' of %s."
              .formatted(query.name(), Words.count(result.rows().size(), "row")));
    }
    source.begin(baseline == null ? result : baseline, result);
    baseline = null;
    first = null;
  }

  private void save(Snapshot shown) {
    if (claim != null) {
      claim.save(query, shown);
    }
  }

  @Override
  public AuditSource source() {
    return source;
  }

  @Override
  public void endHere() {
    source.endHere();
  }

  @Override
  public String subject() {
    return query.subject();
  }

  @Override
  public void close() {
    if (claim != null) {
      claim.close();
    }
  }

  private TableName name() {
    return new TableName(null, query.name());
  }

  private void tell(String message) {
    messages.accept(Notice.now(database, Notice.Kind.STATUS, null, message));
  }
}

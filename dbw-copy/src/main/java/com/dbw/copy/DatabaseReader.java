package com.dbw.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.SourceHistory;
import com.dbw.internal.source.trigger.TriggerSource;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import com.dbw.spi.EventTable.Stamp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Reads one database's history, one {@link Timeline} after another. It polls the source itself. A
 * {@link Pipeline} would count events as handled as soon as they are queued, and an operationsLimit
 * could then delete them before the destination has committed.
 */
final class DatabaseReader implements Runnable {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Session session;
  private final TriggerSource database;
  private final String name;
  private final CopyContext context;
  private final CopySettings settings;
  private final OperationEvents events;
  private final Retries retries;
  private final String filter;

  /**
   * A second instance. A log waits for changes since its own last {@code advance}, so calling that
   * on the source's log would make the source sleep through them.
   */
  private final AuditLog log;

  private @Nullable String lastSource;
  private @Nullable Stamp lastRead;
  private long position;

  DatabaseReader(Session session, CopyContext context) {
    this.session = session;
    this.database = (TriggerSource) session.sources().get(0);
    this.name = database.database().name();
    this.context = context;
    this.settings = context.settings();
    this.events = new OperationEvents(database.view().withQuery());
    this.retries = new Retries(settings);
    this.filter = Progress.filterId(filters());
    this.log = database.link().connector().dialect().triggers(database.link()).log();
  }

  /** Returns all that decides whether an operation is copied. Masks only change its values. */
  private List<Object> filters() {
    Filter filter = database.view().filter();
    return List.of(
        texts(database.target().tables()),
        Objects.toString(database.target().database().schema(), ""),
        texts(database.scope()),
        new TreeSet<>(database.view().ignore().entries()),
        List.of(
            new TreeSet<>(filter.kinds()),
            new TreeSet<>(filter.users()),
            new TreeSet<>(filter.apps()),
            new TreeSet<>(filter.tags()),
            new TreeMap<>(filter.row())),
        settings.subscriptions().canonical());
  }

  private static List<String> texts(TableList tables) {
    return tables.entries().stream()
        .map(entry -> (entry.excludes() ? "~" : "+") + entry.regex() + Json.quote(entry.text()))
        .sorted()
        .toList();
  }

  /** Looks at the tables anew, since the events table may be one of them, and starts capture. */
  void install() {
    session.plan(new Selection.Nothing());
    session.startWithoutWaiting();
  }

  TriggerSource source() {
    return database;
  }

  @Override
  public void run() {
    boolean installed = true;
    while (!Thread.currentThread().isInterrupted()) {
      try {
        if (!installed) {
          install();
          installed = true;
        }
        if (copy(nextTimeline())) {
          return;
        }
      } catch (DatabaseException e) {
        installed &= e.reason() != Reason.NOT_INSTALLED;
        if (!retries.mayPass(e) && e.reason() != Reason.NOT_INSTALLED) {
          throw e;
        }
        retries.awaitRetry(e);
      }
    }
  }

  private Timeline nextTimeline() {
    context.batches().drain();
    Timeline next = database.link().withTimeout(() -> Timeline.find(name, filter, log, context));
    if (lastSource != null && !lastSource.equals(next.source())) {
      gap(
          lastSource,
          "The history was removed, restored or moved. Changes made meanwhile may be missing."
              + " Later ones have source %s.".formatted(next.source()),
          false);
    }
    lastSource = next.source();
    return next;
  }

  /** Returns true when it has caught up and is to stop, and false when the timeline has ended. */
  private boolean copy(Timeline timeline) {
    Selection rest = new Selection.SinceNo(timeline.after());
    Pipeline.Input input =
        SourceHistory.select(List.of(database.sharedHistory()), rest, !settings.oneOff()).get(0);
    AuditSource source = input.source();
    retries.end();
    if (!settings.oneOff()) {
      settings.messages().accept(announcement(timeline));
    }
    lastRead = null;
    position = timeline.after();
    while (true) {
      AuditSource.Batch batch = source.poll(INTERVAL);
      long before = position;
      boolean belongs = false;
      try {
        belongs = belongs(batch, timeline);
      } finally {
        take(belongs ? batch.events() : aboutTables(batch.events()), input, timeline);
      }
      if (!belongs) {
        return false;
      }
      position = batch.position();
      if (position != before) {
        Stamp at =
            lastRead != null && lastRead.psn() == position ? lastRead : new Stamp(position, 0);
        context.batches().checkpoint(new Progress.Position(timeline.source(), filter, at));
      }
      // Without its events: under a narrow subscription, many callbacks wait for one commit.
      AuditSource.Batch passed = new AuditSource.Batch(List.of(), batch.state(), position);
      context.batches().whenStored(() -> source.shown(passed));
      if (batch.state() == AuditSource.State.ENDED) {
        return true;
      }
      // The next poll first applies the operationsLimit. If the database was restored while this
      // thread waited for the writer, that would delete operations which were never copied.
      if (database.target().retention() != null
          && !batch.events().isEmpty()
          && !isCurrent(timeline, false)) {
        return false;
      }
    }
  }

  /** A batch that does not belong is read again, but its notices about tables will not recur. */
  private static List<Event> aboutTables(List<Event> events) {
    return events.stream()
        .filter(event -> event instanceof Notice notice && notice.table() != null)
        .toList();
  }

  /** Checks after reading, so that no operation of a new timeline gets the old one's source. */
  private boolean belongs(AuditSource.Batch batch, Timeline timeline) {
    if (batch.position() < position) {
      return false;
    } else if (batch.events().isEmpty()) {
      return true;
    }
    // Only a reconnect can hide a restore from files, and it comes with a notice.
    if (!isCurrent(timeline, batch.events().stream().anyMatch(Notice.class::isInstance))) {
      return false;
    }
    for (Event event : batch.events()) {
      if (event instanceof Operation operation) {
        lastRead = Timeline.stamp(operation);
      }
    }
    return true;
  }

  private boolean isCurrent(Timeline timeline, boolean compareLastRead) {
    Stamp last = compareLastRead ? lastRead : null;
    return database
        .link()
        .withTimeout(
            () -> {
              Extent extent = log.advance();
              return extent.lineage().equals(timeline.lineage())
                  && (last == null || Timeline.holds(log, extent, last));
            });
  }

  private void take(List<Event> read, Pipeline.Input input, Timeline timeline) {
    List<Entry> wanted = new ArrayList<>();
    for (Event unfiltered : read) {
      if (unfiltered instanceof Operation operation) {
        position = operation.no();
      }
      for (Event event : input.filter().apply(List.of(unfiltered))) {
        if (event instanceof Operation operation) {
          if (isWanted(operation, timeline)) {
            wanted.add(events.of(timeline.source(), operation));
          }
        } else if (event instanceof Notice notice && notice.kind() == Notice.Kind.GAP) {
          gap(timeline.source(), notice.message(), position <= timeline.reportedThrough());
        } else if (event instanceof Notice notice && notice.kind() == Notice.Kind.SCHEMA) {
          settings
              .messages()
              .accept(name + ": Schema change, which is not copied: " + notice.message());
        } else {
          settings.messages().accept(event.toString());
        }
      }
    }
    List<Entry> fresh = timeline.withoutShared(wanted, context.destination());
    context.skips().add(wanted.size() - fresh.size());
    fresh.forEach(context.batches()::add);
  }

  /** The database's name will do for a source, since nobody knows the ids beforehand. */
  private boolean isWanted(Operation operation, Timeline timeline) {
    String semantics = OperationEvents.semantics(operation);
    String table = OperationEvents.name(operation);
    return settings.subscriptions().match(name, semantics, table)
        || settings.subscriptions().match(timeline.source(), semantics, table);
  }

  private void gap(String source, String message, boolean mayRepeat) {
    settings.messages().accept(name + ": GAP: " + message);
    String place = "source %s, after psn %d".formatted(source, position);
    Reject gap = new Reject(place, "gap", (place + ": " + message).getBytes(UTF_8));
    context.batches().gap(new Batch.Gap(gap, mayRepeat));
  }

  private String announcement(Timeline timeline) {
    return "%s: Copying to %s as source %s, from No. %d."
        .formatted(
            name, context.destination().table().name(), timeline.source(), timeline.after() + 1);
  }
}

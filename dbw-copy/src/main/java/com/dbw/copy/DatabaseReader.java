package com.dbw.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Session;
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
import org.jspecify.annotations.Nullable;

/**
 * Copies one database, branch after branch. It does without a {@link Pipeline}, which counts a
 * batch as shown when a flush returns: that would force a commit per poll, or let an
 * operationsLimit delete what is not stored yet.
 */
final class DatabaseReader implements Runnable {
  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Session session;
  private final TriggerSource database;
  private final String name;
  private final Intake intake;
  private final Settings settings;
  private final OperationEvents events;
  private final Outage outage;

  /** Not the source's own log, which would not wake for what a look from here has numbered. */
  private final AuditLog log;

  private @Nullable String lastSource;
  private @Nullable Stamp lastRead;
  private long position;

  DatabaseReader(Session session, Intake intake) {
    this.session = session;
    this.database = (TriggerSource) session.sources().get(0);
    this.name = database.database().name();
    this.intake = intake;
    this.settings = intake.settings();
    this.events = new OperationEvents(database.view().withQuery());
    this.outage = new Outage(settings);
    this.log = database.link().connector().dialect().triggers(database.link()).log();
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
        if (copy(nextBranch())) {
          return;
        }
      } catch (DatabaseException e) {
        installed &= e.reason() != Reason.NOT_INSTALLED;
        if (!Outage.mayPass(e) && e.reason() != Reason.NOT_INSTALLED) {
          throw e;
        }
        outage.endure(e);
      }
    }
  }

  private Branch nextBranch() {
    intake.batches().drain();
    Branch next =
        database
            .link()
            .impatiently(() -> Branch.find(name, log, intake.destination(), settings.fromStart()));
    if (lastSource != null && !lastSource.equals(next.source())) {
      gap(
          lastSource,
          "The history was removed, restored or moved. Changes made meanwhile may be missing."
              + " Later ones have source %s.".formatted(next.source()));
    }
    lastSource = next.source();
    return next;
  }

  /** Returns true when it has caught up and is to stop, and false when the branch has ended. */
  private boolean copy(Branch branch) {
    Selection rest = new Selection.SinceNo(branch.after());
    Pipeline.Input input =
        SourceHistory.select(List.of(database.sharedHistory()), rest, !settings.oneOff()).get(0);
    AuditSource source = input.source();
    outage.end();
    if (!settings.oneOff()) {
      settings.messages().accept(announcement(branch));
    }
    lastRead = null;
    position = branch.after();
    while (true) {
      AuditSource.Batch batch = source.poll(INTERVAL);
      List<Event> shown = input.lens().apply(batch.events());
      boolean belongs = false;
      try {
        belongs = belongs(batch, branch);
      } finally {
        take(belongs ? shown : aboutTables(shown), branch);
      }
      if (!belongs) {
        return false;
      }
      position = batch.position();
      // Without its events: under a narrow subscription, many receipts wait for one commit.
      AuditSource.Batch passed = new AuditSource.Batch(List.of(), batch.state(), position);
      intake.batches().whenStored(() -> source.shown(passed));
      if (batch.state() == AuditSource.State.ENDED) {
        return true;
      }
      // The writer may have kept this thread for long, and the next poll deletes before it looks.
      if (database.target().retention() != null
          && !batch.events().isEmpty()
          && !isCurrent(branch, false)) {
        return false;
      }
    }
  }

  /** Of a batch that is to be read again, these may be said only once. */
  private static List<Event> aboutTables(List<Event> events) {
    return events.stream()
        .filter(event -> event instanceof Notice notice && notice.table() != null)
        .toList();
  }

  /** Checks after reading, so that no operation of a new branch gets the old one's source. */
  private boolean belongs(AuditSource.Batch batch, Branch branch) {
    if (batch.position() < position) {
      return false;
    } else if (batch.events().isEmpty()) {
      return true;
    }
    // A source that has reconnected says so in a notice.
    if (!isCurrent(branch, batch.events().stream().anyMatch(Notice.class::isInstance))) {
      return false;
    }
    for (Event event : batch.events()) {
      if (event instanceof Operation operation) {
        lastRead = Branch.stamp(operation);
      }
    }
    return true;
  }

  private boolean isCurrent(Branch branch, boolean thoroughly) {
    Stamp last = thoroughly ? lastRead : null;
    return database
        .link()
        .impatiently(
            () -> {
              Extent extent = log.advance();
              return extent.lineage().equals(branch.lineage())
                  && (last == null || Branch.holds(log, extent, last));
            });
  }

  private void take(List<Event> shown, Branch branch) {
    List<Entry> wanted = new ArrayList<>();
    for (Event event : shown) {
      if (event instanceof Operation operation) {
        position = operation.no();
        if (isWanted(operation, branch)) {
          wanted.add(events.of(branch.source(), operation));
        }
      } else if (event instanceof Notice notice && notice.kind() == Notice.Kind.GAP) {
        gap(branch.source(), notice.message());
      } else {
        settings.messages().accept(event.toString());
      }
    }
    List<Entry> fresh = branch.withoutShared(wanted, intake.destination());
    intake.skips().add(wanted.size() - fresh.size());
    fresh.forEach(intake.batches()::add);
  }

  /** The database's name will do for a source, since nobody knows the ids beforehand. */
  private boolean isWanted(Operation operation, Branch branch) {
    String semantics = OperationEvents.semantics(operation);
    String table = OperationEvents.name(operation);
    return settings.subscriptions().match(name, semantics, table)
        || settings.subscriptions().match(branch.source(), semantics, table);
  }

  private void gap(String source, String message) {
    settings.messages().accept(name + ": GAP: " + message);
    String place = "source %s, after psn %d".formatted(source, position);
    intake.batches().gap(new Reject(place, "gap", (place + ": " + message).getBytes(UTF_8)));
  }

  private String announcement(Branch branch) {
    return "%s: Copying to %s as source %s, from No. %d."
        .formatted(name, intake.destination().table().name(), branch.source(), branch.after() + 1);
  }
}

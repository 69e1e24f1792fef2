package com.dbw.internal.session;

import com.dbw.Database;
import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.mask.Aliases;
import com.dbw.internal.mask.FormerNames;
import com.dbw.internal.provision.Evaluation;
import com.dbw.internal.provision.LogicalCleanup;
import com.dbw.internal.provision.Provisioner;
import com.dbw.internal.provision.TableScanner;
import com.dbw.internal.provision.WatchSpec;
import com.dbw.internal.source.Follower;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.spi.AuditSource;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.LogicalCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One database under logical capture. It takes up new tables whether or not anything reads. */
final class LogicalWatch implements Follower {
  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

  private final Target target;
  private final View view;
  private final ManagedLink link;
  private final Consumer<Notice> messages;
  private final ChangeStream stream;
  private final Provisioner provisioning;
  private final TableScanner upkeep;
  private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();
  private final Thread keeper = new Thread(this::keep, "dbw-upkeep");
  private volatile boolean streaming;
  private volatile boolean cancelled;
  private volatile boolean ended;
  private volatile boolean closed;
  private boolean entered;
  private String keeperTrouble = "";

  LogicalWatch(Target target, ManagedLink link, View view, Consumer<Notice> messages) {
    this.target = target;
    View own = view.and(target.ignore(), target.mask());
    this.link = link;
    this.messages = messages;
    Connector connector = link.connector();
    WatchSpec wish =
        WatchSpec.ofRun(target, connector.endpoint(), own.namedColumns().and(target.mask()));
    LogicalCapture capture =
        connector
            .service(LogicalCapture.class, LogicalCapture::type)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The %s dialect has no logical capture. Use trigger."
                            .formatted(connector.dialect().type())));
    this.stream = capture.stream(link, new OwnConnections(connector), wish.watch());
    this.provisioning =
        new Provisioner(stream.installation(), database(), wish, !own.mask().isEmpty());
    this.view = own.following(provisioning.aliases());
    this.upkeep = new TableScanner(database(), provisioning);
    keeper.setDaemon(true);
  }

  @Override
  public Database database() {
    return link.database();
  }

  @Override
  public View view() {
    return view;
  }

  @Override
  public Optional<String> remedy() {
    return Optional.of(
        "%s is under logical capture. Use triggers: 'capture: trigger', which is the default."
            .formatted(database().name()));
  }

  Target target() {
    return target;
  }

  Aliases aliases() {
    return provisioning.aliases();
  }

  String address() {
    return link.connector().address();
  }

  @Override
  public synchronized List<TableName> inspect() {
    stream.check();
    Evaluation evaluation = provisioning.evaluate();
    if (target.file() != null) {
      target.tables().check(evaluation.names(), provisioning.wish().schema());
    }
    evaluation.checkReach();
    if (!view.mask().isEmpty() || !view.ignore().isEmpty()) {
      FormerNames.read(link).forEach(aliases()::note);
    }
    provisioning.adopt(evaluation);
    return evaluation.names();
  }

  @Override
  public boolean covers(Table table) {
    return provisioning.covers(table);
  }

  @Override
  public synchronized void start(boolean waitForAll) {
    connect(waitForAll, messages);
    if (view.withQuery()) {
      messages.accept(status("Logical capture gives no statement text."));
    }
    provisioning.remarks().forEach(remark -> messages.accept(status(remark)));
  }

  /** Tables first, so that the stream starts with whole transactions. */
  synchronized void connect(boolean waitForAll, Consumer<Notice> listener) {
    requireWanted();
    stream.check();
    stream.enter();
    entered = true;
    try {
      retry(waitForAll ? RetryPolicy.USUAL : RetryPolicy.BRIEF, listener, this::provision);
    } catch (DatabaseException e) {
      if (waitForAll || !provisioning.blocked().contains(e)) {
        throw e;
      }
    }
    sweep(listener);
    retry(RetryPolicy.USUAL, listener, stream::begin);
    provisioning.markRunning();
    upkeep.takeNotices().forEach(listener);
    streaming = true;
    if (!keeper.isAlive()) {
      keeper.start();
    }
  }

  private void provision() {
    provisioning.apply(null, false);
    provisioning.requireUnblocked();
  }

  private void sweep(Consumer<Notice> listener) {
    new LogicalCleanup(link).sweep(message -> listener.accept(status(message)));
  }

  private void retry(Duration longest, Consumer<Notice> listener, Runnable step) {
    RetryPolicy.retry(
        longest,
        blocker -> listener.accept(status(blocker)),
        () -> {
          requireWanted();
          step.run();
        });
  }

  private void requireWanted() {
    if (cancelled) {
      throw RetryPolicy.cancelled();
    }
  }

  /** Makes a start that is under way give up soon. May be called from any thread. */
  void cancelStart() {
    cancelled = true;
  }

  private void keep() {
    while (!closed) {
      look(
          () -> {
            upkeep.markDue();
            upkeep.lookIfDue();
          });
      RetryPolicy.pause(BETWEEN_LOOKS);
    }
  }

  private synchronized void look(Runnable look) {
    try {
      if (streaming) {
        look.run();
        keeperTrouble = "";
      }
    } catch (DbwException e) {
      String message = String.valueOf(e.getMessage());
      // The reader reports a lost connection.
      boolean lost = e instanceof DatabaseException error && error.reason() == Reason.UNAVAILABLE;
      if (!lost && !message.equals(keeperTrouble)) {
        notices.add(status("New tables are not picked up for now. " + message));
      }
      keeperTrouble = message;
    }
    notices.addAll(upkeep.takeNotices());
  }

  @Override
  public AuditSource source() {
    return new LogicalSource(this, stream, notices);
  }

  boolean isStreaming() {
    return streaming;
  }

  void disconnect() {
    streaming = false;
    stream.disconnect();
  }

  @Override
  public void endHere() {
    look(upkeep::lookNow);
    ended = true;
    try {
      stream.endHere();
    } catch (DatabaseException e) {
      stream.disconnect(); // the reader reports the gap
    }
  }

  boolean hasEnded() {
    return ended || closed;
  }

  @Override
  public synchronized String subject() {
    return Words.count(provisioning.tables().size(), "table") + " by logical capture";
  }

  /** Returns what the redo and undo formats need, given the tables that are shown. */
  ScriptOutput.Source scriptSource(Predicate<Table> shown) {
    return new ScriptOutput.Source(
        link.connector().dialect().replayer(link),
        view.mask(),
        recording ->
            recording.replay(
                HistoryUndo.watched(recording, stream.installation(), shown)
                    .and(cascade -> !view.filter().splitsTransactions())));
  }

  @Override
  public void close() {
    closed = true;
    cancelStart();
    disconnect();
    synchronized (this) {
      disconnect(); // a start may have been under way
      provisioning.stop();
      if (entered) {
        entered = false;
        leave();
      }
    }
  }

  private void leave() {
    Watch watch = provisioning.wish().watch();
    try {
      RetryPolicy.retry(
          RetryPolicy.USUAL,
          blocker -> messages.accept(status(blocker)),
          () -> stream.installation().unregister(watch));
      sweep(messages);
    } catch (DbwException e) {
      messages.accept(status(e.getMessage() + " The next start, or -p, puts back what is left."));
    }
  }

  private Notice status(String message) {
    return Notice.now(database(), Notice.Kind.STATUS, null, message);
  }

  private record OwnConnections(Connector connector) implements LogicalCapture.Connections {
    @Override
    public Connection open(Map<String, String> properties) throws SQLException {
      return connector.withProperties(properties).open();
    }

    @Override
    public DatabaseException explain(SQLException error) {
      return connector.explain(error);
    }
  }
}

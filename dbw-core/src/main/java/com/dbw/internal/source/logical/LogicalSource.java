package com.dbw.internal.source.logical;

import com.dbw.Database;
import com.dbw.DbwException;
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
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.connection.StreamConnections;
import com.dbw.internal.mask.ColumnRules;
import com.dbw.internal.mask.KnownColumns;
import com.dbw.internal.mask.StoredLayouts;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.provision.CapturePlan;
import com.dbw.internal.provision.LogicalCleanup;
import com.dbw.internal.provision.Provisioner;
import com.dbw.internal.provision.TableScanner;
import com.dbw.internal.provision.WatchSpec;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.EventRecorder;
import com.dbw.internal.source.Notifier;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.SourceRecording;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.CascadeCheck;
import com.dbw.internal.undo.ReplayBuffer;
import com.dbw.internal.undo.ScriptOutput;
import com.dbw.internal.undo.ScriptOutputs;
import com.dbw.internal.undo.ScriptSchemaCheck;
import com.dbw.spi.AuditSource;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.Coverage;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.LogicalCapture;
import com.dbw.spi.Replayer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * One target under logical capture. The stream holds only published tables, so a thread of its own
 * publishes new ones, whether or not anything is reading.
 */
public final class LogicalSource implements ChangeSource {
  private static final Duration BETWEEN_SCANS = Duration.ofMillis(100);

  private final Target target;
  private final SourceOptions options;
  private final View view;
  private final ColumnRules columnRules;
  private final ManagedLink link;
  private final Notifier notifier;
  private final ChangeStream stream;
  private final Provisioner provisioner;
  private final TableScanner scanner;
  private final Queue<Notice> scanNotices = new ConcurrentLinkedQueue<>();
  private final Thread scanThread = new Thread(this::scanUntilClosed, "dbw-table-scanner");
  private volatile boolean streaming;
  private volatile boolean cancelled;
  private volatile boolean ended;
  private volatile boolean closed;
  private boolean registered;
  private String lastScanFailure = "";

  /** Does not use the link yet. */
  public LogicalSource(Target target, ManagedLink link, SourceOptions options) {
    this.view = options.viewOf(target);
    Connector connector = link.connector();
    WatchSpec spec =
        WatchSpec.ofRun(target, connector.endpoint(), view.namedColumns().and(target.mask()));
    LogicalCapture capture =
        connector
            .service(LogicalCapture.class, LogicalCapture::type)
            .orElseThrow(
                () ->
                    new UsageException(
                        "The %s dialect has no logical capture. Use trigger."
                            .formatted(connector.dialect().type())));
    this.target = target;
    this.options = options;
    this.link = link;
    this.notifier = new Notifier(link.database(), options.notices());
    this.stream = capture.stream(link, new StreamConnections(connector), spec.watch());
    this.provisioner =
        new Provisioner(stream.installation(), link.database(), spec, options.namesTables(target));
    this.columnRules = ColumnRules.of(view, provisioner.layouts());
    this.scanner = new TableScanner(link.database(), provisioner);
    scanThread.setDaemon(true);
  }

  @Override
  public Database database() {
    return link.database();
  }

  @Override
  public String subject() {
    return Words.count(tables().size(), "table") + " by logical capture";
  }

  @Override
  public List<TableName> tables() {
    return provisioner.tables();
  }

  @Override
  public TableKeys keys(TableName table) {
    return link.connector().dialect().keys(link, table);
  }

  @Override
  public synchronized List<TableName> plan(boolean mayUseCache) {
    stream.check();
    CapturePlan plan = provisioner.plan();
    if (target.file() != null) {
      target.tables().check(plan.names(), provisioner.spec().schema());
    }
    plan.checkReach();
    if (!view.mask().isEmpty() || !view.ignore().isEmpty()) {
      StoredLayouts.read(link).forEach(provisioner.layouts()::add);
    }
    provisioner.adopt(plan);
    return plan.names();
  }

  @Override
  public synchronized void start(boolean waitForLocks) {
    connect(waitForLocks, options.notices());
    if (view.withQuery()) {
      notifier.tell(Cause.NOT_APPLIED, "Logical capture gives no statement text.");
    }
    provisioner.remarks().forEach(notifier.of(Cause.NOT_APPLIED));
  }

  /** Publishes the tables before the stream begins, so that its first transaction is whole. */
  synchronized void connect(boolean waitForLocks, Consumer<Notice> listener) {
    Notifier told = new Notifier(database(), listener);
    requireNotCancelled();
    stream.check();
    stream.enter();
    registered = true;
    try {
      retry(waitForLocks ? RetryPolicy.USUAL : RetryPolicy.BRIEF, told, this::publish);
    } catch (DatabaseException e) {
      if (waitForLocks || !provisioner.blocked().contains(e)) {
        throw e;
      }
    }
    new LogicalCleanup(link).sweep(told.of(Cause.HOUSEKEEPING));
    retry(RetryPolicy.USUAL, told, stream::begin);
    provisioner.markRunning();
    scanner.takeNotices().forEach(listener);
    streaming = true;
    if (!scanThread.isAlive()) {
      scanThread.start();
    }
  }

  private void publish() {
    provisioner.apply(null, false);
    provisioner.requireUnblocked();
  }

  private void retry(Duration longest, Notifier told, Runnable step) {
    RetryPolicy.retry(
        longest,
        told.of(Cause.WAITING_FOR_LOCK),
        () -> {
          requireNotCancelled();
          step.run();
        });
  }

  private void requireNotCancelled() {
    if (cancelled) {
      throw RetryPolicy.cancelled();
    }
  }

  @Override
  public void cancelStart() {
    cancelled = true;
  }

  private void scanUntilClosed() {
    while (!closed) {
      scan(
          () -> {
            scanner.markDue();
            scanner.lookIfDue();
          });
      RetryPolicy.pause(BETWEEN_SCANS);
    }
  }

  private synchronized void scan(Runnable scan) {
    try {
      if (streaming) {
        scan.run();
        lastScanFailure = "";
      }
    } catch (DbwException e) {
      String message = "New tables are not picked up for now. " + e.getMessage();
      // The reader reports a lost connection.
      boolean lost = e instanceof DatabaseException error && error.reason() == Reason.UNAVAILABLE;
      if (!lost && !message.equals(lastScanFailure)) {
        scanNotices.add(Notice.now(database(), Cause.RETRYING, null, message));
      }
      lastScanFailure = message;
    }
    scanNotices.addAll(scanner.takeNotices());
  }

  @Override
  public Pipeline.Input read(boolean live) {
    AuditSource reader = new LogicalReader(this, stream, scanNotices);
    if (!live) {
      endHere();
    }
    return new Pipeline.Input(reader, filter(UnaryOperator.identity()), live ? database() : null);
  }

  @Override
  public SourceRecording record() {
    return new EventRecorder(
        new LogicalReader(this, stream, scanNotices), this::endHere, this::filter, false);
  }

  private EventFilter filter(UnaryOperator<View> adjust) {
    return new EventFilter(adjust.apply(view), columnRules, this::shows, operation -> true);
  }

  private void endHere() {
    scan(scanner::lookNow);
    ended = true;
    try {
      stream.endHere();
    } catch (DatabaseException e) {
      stream.disconnect(); // the reader reports the gap
    }
  }

  boolean isStreaming() {
    return streaming;
  }

  boolean hasEnded() {
    return ended || closed;
  }

  void disconnect() {
    streaming = false;
    stream.disconnect();
  }

  @Override
  public boolean covers(Table table) {
    return provisioner.covers(table);
  }

  private boolean shows(Table table) {
    return covers(table) && options.scope().includes(provisioner.namesOf(table));
  }

  @Override
  public KnownColumns columns() {
    return provisioner.layouts().columns();
  }

  @Override
  public Optional<String> whyNoHistory() {
    return Optional.of(
        "%s is under logical capture. Use triggers, the default: leave out --capture, or set 'capture: trigger' in a config."
            .formatted(database().name()));
  }

  @Override
  public Optional<Scripts> scripts() {
    Replayer replayer = link.connector().dialect().replayer(link);
    return Optional.of(
        new ScriptOutputs(
            new ScriptOutput.Source(
                replayer,
                columnRules,
                buffer -> {
                  // A scan does not tell which transaction made a change: any before it may have.
                  new ScriptSchemaCheck(this::recentSchemaChanges)
                      .requireNoneUntil(
                          Instant.MAX,
                          buffer,
                          "Trigger capture can take back the rows alone, with dbw undo --rows-only.");
                  return buffer.replay(replayer, cascadeCheck(buffer));
                })));
  }

  private List<Notice> recentSchemaChanges() {
    return stream.recentSchemaChanges().stream()
        .filter(
            notice ->
                notice.change() != null && notice.change().tables().stream().anyMatch(this::covers))
        .toList();
  }

  private CascadeCheck cascadeCheck(ReplayBuffer buffer) {
    Coverage coverage = stream.installation().coverage(buffer.earliest());
    return CascadeCheck.withoutHistory(
        view.filter(),
        table ->
            coverage.covers(table, buffer.earliest(), buffer.latest())
                && EventFilter.passes(table, this::shows));
  }

  @Override
  public boolean cleansUpOnClose() {
    return true;
  }

  @Override
  public void close() {
    closed = true;
    cancelStart();
    disconnect();
    synchronized (this) {
      disconnect(); // again, since a start that was under way may have connected meanwhile
      provisioner.stop();
      if (registered) {
        registered = false;
        unpublish();
      }
    }
  }

  private void unpublish() {
    try {
      RetryPolicy.retry(
          RetryPolicy.USUAL,
          notifier.of(Cause.WAITING_FOR_LOCK),
          () -> stream.installation().unregister(provisioner.spec().watch()));
      new LogicalCleanup(link).sweep(notifier.of(Cause.HOUSEKEEPING));
    } catch (DbwException e) {
      notifier.tell(
          Cause.HOUSEKEEPING, e.getMessage() + " The next start, or -p, puts back what is left.");
    }
  }
}

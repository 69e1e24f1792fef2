package com.dbw.internal.session;

import com.dbw.DbwException;
import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.feed.View;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.history.Stretch;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A live feed that runs on a thread of its own, from now until it is closed. */
public final class Listening implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final TransientWatch watch;
  private final Pipeline feed;
  private final Thread thread;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile boolean over;

  /** Takes over the watch, and closes it in the end. */
  public Listening(TransientWatch watch, boolean wholeRows, Output output) {
    this.watch = watch;
    try {
      this.feed = feed(watch.database(), wholeRows);
    } catch (RuntimeException e) {
      try (watch) {
        throw e;
      }
    }
    this.thread = new Thread(() -> run(new UntilOver(output)), "dbw-listener");
    thread.setDaemon(true);
    thread.start();
  }

  private static Pipeline feed(WatchedDatabase database, boolean wholeRows) {
    View view = wholeRows ? database.view().whole() : database.view();
    Stretch nothing = database.since(database.now());
    AuditSource source =
        new LiveSource(new Site(List.of(database)), nothing.open(), nothing.extent());
    return new Pipeline(
        List.of(new Pipeline.Input(source, new EventFilter(view, database::covers))), INTERVAL);
  }

  private void run(Output output) {
    try {
      feed.run(output);
    } catch (RuntimeException | Error e) {
      failure.set(e);
      LoggerFactory.getLogger("com.dbw.Watcher").error("A subscription has ended", e);
    }
  }

  /** Reports a failure to the first caller only. */
  @Override
  public void close() {
    over = true;
    try (watch) {
      feed.stop();
      if (!thread.equals(Thread.currentThread())) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    }
    Throwable cause = failure.getAndSet(null);
    if (cause != null) {
      throw new DbwException("The subscription ended early: " + cause, cause);
    }
  }

  /**
   * A feed that is stopped ends the transaction that it is in, which would pass a part off as the
   * whole. It also goes on calling a listener that has closed its own subscription.
   */
  private final class UntilOver extends ForwardingOutput {
    UntilOver(Output output) {
      super(output);
    }

    @Override
    public void operation(Operation operation) {
      if (!over) {
        super.operation(operation);
      }
    }

    @Override
    public void endTransaction() {
      if (!over) {
        super.endTransaction();
      }
    }

    @Override
    public void notice(Notice notice) {
      if (!over) {
        super.notice(notice);
      }
    }
  }
}

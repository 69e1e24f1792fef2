package com.dbw;

import com.dbw.internal.connection.RetryPolicy;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Runs a session's live feed on a thread of its own, from now until it is closed. */
final class SubscriptionThread implements Watcher.Subscription {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final Session session;
  private final Feed feed;
  private final Thread thread;
  private final Consumer<Watcher.Subscription> onClose;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private volatile boolean closed;

  /** Takes over a session that has started, and closes it in the end. */
  SubscriptionThread(Session session, Output output, Consumer<Watcher.Subscription> onClose) {
    this.session = session;
    this.onClose = onClose;
    try {
      this.feed = session.follow(new Selection.Nothing(), INTERVAL);
    } catch (RuntimeException e) {
      try (session) {
        throw e;
      }
    }
    this.thread = new Thread(() -> run(new UntilClosed(output)), "dbw-listener");
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Output output) {
    try {
      feed.run(output);
    } catch (RuntimeException | Error e) {
      failure.set(e);
      LoggerFactory.getLogger(Watcher.class).error("A subscription has ended", e);
    }
  }

  /** Reports a failure to the first caller only. */
  @Override
  public void close() {
    closed = true;
    try (session) {
      feed.stop();
      if (!thread.equals(Thread.currentThread())) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw RetryPolicy.interrupted(e);
    } finally {
      onClose.accept(this);
    }
    Throwable cause = failure.getAndSet(null);
    if (cause != null) {
      throw new DbwException("The subscription ended early: " + cause, cause);
    }
  }

  /**
   * Drops all calls after {@link #close}. A stopped feed still calls {@code endTransaction}, which
   * would hand a listener an incomplete transaction. It also finishes its batch, which would call a
   * listener that has just closed its own subscription.
   */
  private final class UntilClosed extends ForwardingOutput {
    UntilClosed(Output output) {
      super(output);
    }

    @Override
    public void operation(Operation operation) {
      if (!closed) {
        super.operation(operation);
      }
    }

    @Override
    public void endTransaction() {
      if (!closed) {
        super.endTransaction();
      }
    }

    @Override
    public void notice(Notice notice) {
      if (!closed) {
        super.notice(notice);
      }
    }
  }
}

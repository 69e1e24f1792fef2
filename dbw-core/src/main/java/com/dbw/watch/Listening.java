package com.dbw.watch;

import com.dbw.DbwException;
import com.dbw.Output;
import com.dbw.feed.Feed;
import com.dbw.feed.Lens;
import com.dbw.feed.View;
import com.dbw.spi.AuditSource;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A live feed that runs on a thread of its own, from now until it is closed. */
public final class Listening implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofMillis(100);

  private final TransientWatch watch;
  private final Feed feed;
  private final Thread thread;
  private volatile @Nullable Throwable failure;

  /** Takes over the watch, and closes it in the end. */
  public Listening(TransientWatch watch, boolean wholeRows, Output output) {
    this.watch = watch;
    WatchedDatabase database = watch.database();
    View view = wholeRows ? database.view().whole() : database.view();
    Stretch nothing = database.since(database.now());
    AuditSource source = new LiveSource(database, nothing.history(), nothing.extent(), null);
    this.feed =
        new Feed(List.of(new Feed.Input(source, new Lens(view, database::covers))), INTERVAL);
    this.thread = new Thread(() -> run(output), "dbw-listener");
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Output output) {
    try {
      feed.run(output);
    } catch (RuntimeException | AssertionError e) {
      failure = e;
      LoggerFactory.getLogger("com.dbw.Watcher").error("A subscription has ended", e);
    }
  }

  @Override
  public void close() {
    try (watch) {
      feed.stop();
      if (!thread.equals(Thread.currentThread())) {
        thread.join();
      }
    } catch (InterruptedException e) {
      throw Patience.interrupted(e);
    }
    if (failure != null) {
      throw new DbwException("The subscription ended early: " + failure, failure);
    }
  }
}

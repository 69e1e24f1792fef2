package com.dbw.contract;

import com.dbw.Feed;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.config.Target;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** An output that keeps what a running source reports, for a test to wait on. Thread-safe. */
public final class Tap implements Output, AutoCloseable {
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(90);

  private final List<Operation> operations = new ArrayList<>();
  private final List<Integer> transactionSizes = new ArrayList<>();
  private final List<Notice> notices = new ArrayList<>();
  private int ended;
  private CompletableFuture<?> running = new CompletableFuture<>();
  private Runnable stop = () -> {};

  /** Watches a target from now on, as the CLI does. Once closed, it leaves the database alone. */
  public static Tap on(Target target) {
    return on(target, new Selection.Nothing());
  }

  /** Like {@link #on(Target)}, after a part of the history. */
  public static Tap on(Target target, Selection selection) {
    Tap tap = new Tap();
    Session session = tap.start(target, selection);
    tap.follow(session.follow(selection, Duration.ofMillis(100)), session::close);
    return tap;
  }

  /** Returns a tap that holds a part of the history. */
  public static Tap history(Target target, Selection selection) {
    Tap tap = new Tap();
    try (Session session = tap.start(target, selection)) {
      session.read(selection).run(tap);
    }
    return tap;
  }

  /** Takes a part of the history back. */
  public static void undo(Session session, Selection selection) {
    try (Undo undo = session.undo(selection)) {
      undo.apply(done -> {});
    }
  }

  /** Returns a session in which capture has started. Its messages come to this tap. */
  public Session start(Target target, Selection selection) {
    Session session = Session.builder(target).notices(this::notice).connect();
    session.plan(selection);
    session.startWithoutWaiting();
    return session;
  }

  /** Runs a feed into this tap until it is closed, and then runs {@code afterwards}. */
  public void follow(Feed feed, Runnable afterwards) {
    CompletableFuture<Void> run =
        CompletableFuture.runAsync(() -> feed.run(this), task -> new Thread(task, "tap").start());
    running = run;
    stop =
        () -> {
          feed.stop();
          try {
            run.join();
          } finally {
            afterwards.run();
            awaitIdle(feed);
          }
        };
  }

  /** A read that is still under way could repair or number what the test does next. */
  private static void awaitIdle(Feed feed) {
    try {
      feed.awaitIdle();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Writes an operation as, for example, {@code update item 1|a -> 1|b}. */
  public static String brief(Operation operation) {
    String head =
        (operation.kind() + " " + operation.table().name().name()).toLowerCase(Locale.ROOT);
    Row before = operation.before();
    Row after = operation.after();
    return head
        + (before == null ? "" : " " + text(before))
        + (before != null && after != null ? " ->" : "")
        + (after == null ? "" : " " + text(after));
  }

  /** Writes a row as {@link Subject#rows} does. */
  public static String text(Row row) {
    return row.values().stream().map(String::valueOf).collect(Collectors.joining("|"));
  }

  @Override
  public synchronized void operation(Operation operation) {
    operations.add(operation);
  }

  @Override
  public synchronized void endTransaction() {
    transactionSizes.add(operations.size() - ended);
    ended = operations.size();
  }

  @Override
  public synchronized void notice(Notice notice) {
    notices.add(notice);
  }

  /** Returns the operations of the transactions that have arrived whole. */
  public synchronized List<Operation> operations() {
    return List.copyOf(operations.subList(0, ended));
  }

  public synchronized List<Integer> transactionSizes() {
    return List.copyOf(transactionSizes);
  }

  public synchronized List<Notice> notices() {
    return List.copyOf(notices);
  }

  /** Returns the messages of the notices that say that changes may be missing. */
  public List<String> gaps() {
    return notices().stream()
        .filter(n -> n.kind() == Notice.Kind.GAP)
        .map(Notice::message)
        .toList();
  }

  /** Waits for at least so many operations, and returns all there are. */
  public List<Operation> await(int count) {
    until(count + " operations", () -> operations().size() >= count);
    return operations();
  }

  /** Like {@link #await}, with each operation in {@link #brief}. */
  public List<String> awaitBrief(int count) {
    return await(count).stream().map(Tap::brief).toList();
  }

  /** Waits for a notice whose message holds a text, and returns it. */
  public Notice awaitNotice(String text) {
    Supplier<Optional<Notice>> found =
        () -> notices().stream().filter(notice -> notice.message().contains(text)).findFirst();
    until("a notice with '" + text + "'", () -> found.get().isPresent());
    return found.get().orElseThrow();
  }

  /** Waits for a condition. A failure shows what has arrived. */
  public void until(String what, Callable<Boolean> condition) {
    try {
      Awaitility.await()
          .atMost(LONGEST_WAIT)
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(10))
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .failFast(() -> running.getNow(null))
          .until(condition);
    } catch (ConditionTimeoutException e) {
      List<Operation> all = operations();
      throw new AssertionError(
          "Waited in vain for %s. Got %d operations, the last %s, and the notices %s"
              .formatted(
                  what,
                  all.size(),
                  all.stream().skip(Math.max(0, all.size() - 10)).map(Tap::brief).toList(),
                  notices()),
          e);
    }
  }

  @Override
  public void close() {
    stop.run();
  }
}

package com.dbw.it.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Session;
import com.dbw.config.ChecksumCache;
import com.dbw.config.Target;
import com.dbw.copy.Copy;
import com.dbw.copy.Databases;
import com.dbw.copy.EventSource;
import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.Waiting;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a copy share. {@code db} is the destination. */
abstract class CopyTest extends DatabaseTest {
  static final String COLUMNS =
      "source text, semantics text, name text, seq bigint, psn bigint, timestamp bigint,"
          + " payload jsonb";

  @TempDir Path dir;
  final List<String> messages = new CopyOnWriteArrayList<>();

  /** A copy on a thread of its own. Closing stops it, and throws what it threw. */
  record Running(Copy copy, CompletableFuture<Copy.Result> result) implements AutoCloseable {
    @Override
    public void close() {
      copy.stop();
      result.join();
    }
  }

  Copy.Builder copy() {
    return copyTo(db);
  }

  Copy.Builder copyTo(TestDatabase to) {
    return Copy.to(to.url()).messages(messages::add).maxBatchTime(Duration.ofMillis(10));
  }

  static Running start(Copy.Builder builder, Function<Copy, Copy.Result> run) {
    Copy copy = builder.build();
    return new Running(
        copy, CompletableFuture.supplyAsync(() -> run.apply(copy), job -> new Thread(job).start()));
  }

  Function<Copy, Copy.Result> from(Target... targets) {
    Function<Target, Session.Builder> sessions =
        target ->
            Session.builder(target)
                .cache(new ChecksumCache(dir))
                .notices(notice -> messages.add(notice.toString()));
    return copy -> {
      try (Databases databases = Databases.connect(List.of(targets), sessions)) {
        return copy.run(databases);
      }
    };
  }

  static EventSource input(String text) {
    return EventSource.stream(new ByteArrayInputStream(text.getBytes(UTF_8)), "input");
  }

  static String line(String source, String name, long offset, String payload) {
    return """
    {"stream":{"source":"%s","semantics":"sem","name":"%s"},"lamport":%d,"offset":%d,\
    "timestamp":1700000000000000,"payload":%s}
    """
        .formatted(source, name, offset + 100, offset, payload);
  }

  /** Returns the lines of source {@code a} from one offset up to, but not including, another. */
  static String lines(long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(n -> line("a", n % 2 == 0 ? "even" : "odd", n, "{\"n\":" + n + "}"))
        .collect(Collectors.joining());
  }

  static boolean exists(TestDatabase in, String table) {
    return in.query("select to_regclass('%s') is null".formatted(table)).equals(List.of("f"));
  }

  static long count(TestDatabase in) {
    return exists(in, "events")
        ? Long.parseLong(in.query("select count(*) from events").get(0))
        : 0;
  }

  /** Returns the rows, the distinct numbers, the lowest and the highest. */
  static String tally(TestDatabase in) {
    return in.query("select count(*), count(distinct psn), min(psn), max(psn) from events").get(0);
  }

  void awaitMessage(String text) {
    await(text + " in the messages", () -> messages.toString().contains(text));
  }

  void awaitCount(TestDatabase in, long least) {
    await(least + " events", () -> count(in) >= least);
  }

  void await(String what, Callable<Boolean> condition) {
    try {
      Waiting.until(what, condition);
    } catch (RuntimeException e) {
      throw new AssertionError("Waited in vain for " + what + ": " + messages, e);
    }
  }
}

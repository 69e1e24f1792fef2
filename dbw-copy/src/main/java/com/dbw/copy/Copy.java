package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * Copies events into a table, each exactly once, and resumes where the same copy has left off. A
 * copy runs once.
 *
 * <pre>{@code
 * Copy.Result result = Copy.to(url).build().run(EventSource.file(path));
 * }</pre>
 */
public final class Copy {
  private final DatabaseConfig database;
  private final String table;
  private final Function<String, Optional<String>> passwords;
  private final CopySettings settings;
  private final BatchQueue batches;

  /**
   * What a run did.
   *
   * @param stored how many events it added to the table
   * @param skipped how many it read that were stored already
   * @param rejected how many lines and events went to the table of rejects instead
   * @param gaps how often a watched database said that changes are missing, apart from the gaps
   *     that an earlier run has reported
   */
  public record Result(long stored, long skipped, long rejected, long gaps) {}

  private Copy(Builder builder) {
    this.database = builder.database;
    this.table = builder.table;
    this.passwords = builder.passwords;
    this.settings =
        new CopySettings(
            new Subscriptions(builder.subscriptions),
            builder.fromStart,
            builder.oneOff,
            builder.messages);
    this.batches = new BatchQueue(builder.maxBatchRecords, builder.maxBatchTime);
  }

  /** Starts describing a copy into the database at a URL. */
  public static Builder to(String url) {
    return to(DatabaseConfig.ofUrl(url, null, null));
  }

  /**
   * Like {@link #to(String)}. With neither type nor URL, it is the one kind that has such tables.
   */
  public static Builder to(DatabaseConfig database) {
    return new Builder(database);
  }

  /**
   * Copies until the source ends, or until {@link #stop} or an interrupt. Both ends must be there
   * at the start; after that it reconnects.
   *
   * @throws DbwException if an end fails for good. What was read before is stored if it can be
   */
  public Result run(EventSource source) {
    if (!batches.claim()) {
      throw new UsageException("A copy runs once. Build another.");
    }
    try (Destination destination = Destination.open(database, table, passwords)) {
      CopyContext context = new CopyContext(settings, destination, batches);
      List<Thread> readers = new ArrayList<>();
      try {
        List<Runnable> readings = source.start(context);
        batches.expect(readings.size());
        readings.forEach(reading -> readers.add(startReader(reading)));
        return new BatchWriter(context, source.name()).run();
      } finally {
        batches.stop();
        readers.forEach(Thread::interrupt);
      }
    }
  }

  /** Makes {@link #run} store what it has read, and return. May be called from any thread. */
  public void stop() {
    batches.stop();
  }

  private Thread startReader(Runnable reading) {
    Thread reader =
        new Thread(
            () -> {
              try {
                reading.run();
                batches.readerEnded();
              } catch (RuntimeException | Error e) {
                batches.fail(e);
              }
            },
            "dbw-copy-reader");
    reader.setDaemon(true); // no interrupt ends a read of standard input
    reader.start();
    return reader;
  }

  /** The choices for a copy. Not thread-safe. */
  public static final class Builder {
    private final DatabaseConfig database;
    private final List<Subscriptions.Subscription> subscriptions = new ArrayList<>();
    private String table = "events";
    private boolean fromStart;
    private boolean oneOff;
    private int maxBatchRecords = 1024;
    private Duration maxBatchTime = Duration.ofSeconds(1);
    private Consumer<String> messages = text -> LoggerFactory.getLogger(Copy.class).warn(text);
    private Function<String, Optional<String>> passwords = place -> Optional.empty();

    private Builder(DatabaseConfig database) {
      this.database = database;
    }

    /** Names the table, with or without its schema. The default is {@code events}. */
    public Builder table(String name) {
      table = name;
      return this;
    }

    /**
     * Adds a JSON object with any of {@code source}, {@code semantics} and {@code name}, or an
     * array of such. An event must match one of them. With none, all are copied.
     */
    public Builder subscribe(String json) {
      subscriptions.addAll(Subscriptions.parse(json));
      return this;
    }

    /** Reads from the start, and fills in what has been deleted from the table. */
    public Builder fromStart() {
      fromStart = true;
      return this;
    }

    /** Ends the run when it has caught up. */
    public Builder oneOff() {
      oneOff = true;
      return this;
    }

    /** Sets the most events in one transaction. The default is 1024. */
    public Builder maxBatchRecords(int count) {
      if (count < 1) {
        throw new UsageException("A batch takes 1 or more records, not %d.".formatted(count));
      }
      maxBatchRecords = count;
      return this;
    }

    /** Sets how long an event may wait for its batch to fill. The default is a second. */
    public Builder maxBatchTime(Duration time) {
      if (time.isNegative()) {
        throw new UsageException("A batch cannot wait for a negative time.");
      }
      maxBatchTime = time;
      return this;
    }

    /** Takes rejects, gaps and lost connections, from any thread. The default is the SLF4J log. */
    public Builder messages(Consumer<String> listener) {
      messages = listener;
      return this;
    }

    /** Is asked for the password of a place, if the destination wants one and none was given. */
    public Builder passwords(Function<String, Optional<String>> prompt) {
      passwords = prompt;
      return this;
    }

    /** Returns the copy. Does not connect yet. */
    public Copy build() {
      return new Copy(this);
    }
  }
}

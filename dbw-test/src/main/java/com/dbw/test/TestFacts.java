package com.dbw.test;

import com.dbw.Changes;
import com.dbw.UsageException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;

/** What snapshots and counts of statements need to know of a running test, beside its changes. */
final class TestFacts {
  private final Instant start = Instant.now();
  private final Shared shared;
  private final StatementRouter.Route route;
  private final Supplier<Changes> withSetUp;
  private volatile ExtensionContext context;

  /**
   * What the tests of a run share.
   *
   * @param accepted the hash of the text that each file was given
   */
  private record Shared(StatementRouter statements, Map<String, Integer> accepted) {}

  @SuppressWarnings("deprecation") // JUnit 5 lacks the successor of getOrComputeIfAbsent
  TestFacts(
      ExtensionContext context,
      ConnectionSource source,
      BooleanSupplier isOnThisThread,
      Supplier<Changes> withSetUp) {
    this.context = context;
    this.withSetUp = withSetUp;
    this.shared =
        Objects.requireNonNull(
            context
                .getRoot()
                .getStore(Namespace.GLOBAL)
                .getOrComputeIfAbsent(
                    Shared.class,
                    key -> new Shared(new StatementRouter(), new ConcurrentHashMap<>()),
                    Shared.class));
    this.route = shared.statements.open(source, isOnThisThread);
  }

  /** Returns the time before the test's set-up. */
  Instant start() {
    return start;
  }

  /** Returns the changes since then. */
  Changes withSetUp() {
    return withSetUp.get();
  }

  StatementCounter statements() {
    return route.counter();
  }

  /** Says which dynamic test of a factory is running. */
  void moveTo(ExtensionContext current) {
    context = current;
  }

  Path snapshotPath(@Nullable String name) {
    return SnapshotPaths.of(context, name);
  }

  /** Refuses a second text for one file, which would silently replace the first. */
  void claim(Path file, String text) {
    // Ignoring case, as the file systems of macOS and Windows do.
    String key = file.toAbsolutePath().normalize().toString().toLowerCase(Locale.ROOT);
    if (shared.accepted.computeIfAbsent(key, any -> text.hashCode()) != text.hashCode()) {
      throw new UsageException(
          ("%s was just given other changes. Give each snapshot a name, as in"
                  + " matchesSnapshot(\"paid\"). If they should be the same, run without accepting to see what varies.")
              .formatted(file));
    }
  }

  void close() {
    route.close();
  }
}

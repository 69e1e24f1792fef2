package com.dbw.internal.undo;

import com.dbw.internal.connection.ManagedLink;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.Coverage;
import com.dbw.spi.Dialect;
import com.dbw.spi.Link;
import com.dbw.spi.Replayer;
import com.dbw.spi.Sequences;
import com.dbw.spi.Sequences.Definition;
import com.dbw.spi.TriggerCapture;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What undos read of the catalog, kept until a {@link #refresh} finds that DDL may have committed.
 * Its users take turns on the source's link.
 */
public final class CatalogCache {
  private final TriggerCapture capture;
  private final Link link;
  private final Dialect dialect;
  private final boolean isShared;
  private @Nullable Replayer replayer;
  private @Nullable List<Definition> sequences;
  private long oldest;
  private @Nullable Coverage coverage;
  private Instant coverageFrom = Instant.MAX;

  /**
   * Makes an empty cache.
   *
   * @param isShared whether it serves the many undos of a watcher. Probing for DDL pays only then
   */
  public CatalogCache(TriggerCapture capture, ManagedLink link, boolean isShared) {
    this.capture = capture;
    this.link = link;
    this.dialect = link.connector().dialect();
    this.isShared = isShared;
  }

  /** Returns what is stored now, schema changes included. */
  public Extent refresh() {
    return refresh(() -> false);
  }

  /** Like {@link #refresh()}, with a check as in {@link com.dbw.spi.AuditLog#advanceChecking}. */
  public Extent refresh(BooleanSupplier check) {
    if (!isShared) {
      coverage = null;
      sequences = null;
      var unused = check.getAsBoolean();
      return note(capture.log().advanceWithSchema());
    }
    return note(
        capture
            .log()
            .advanceChecking(
                () -> {
                  replayer = null;
                  coverage = null;
                  sequences = null;
                  return check.getAsBoolean();
                }));
  }

  private Extent note(Extent extent) {
    oldest = extent.stored().first();
    return extent;
  }

  /** Returns the first number that was stored at the last refresh. */
  long oldest() {
    return oldest;
  }

  /** Throws if the dialect cannot undo. */
  Replayer replayer() {
    if (replayer == null) {
      replayer = isShared ? dialect.replayer(link).caching() : dialect.replayer(link);
    }
    return replayer;
  }

  /** Returns none if the dialect has no {@link Sequences}. */
  public List<Definition> sequences() {
    if (sequences == null) {
      sequences = capture.log().sequences().map(Sequences::definitions).orElse(List.of());
    }
    return sequences;
  }

  Coverage coverage(Instant from) {
    if (coverage == null || from.isBefore(coverageFrom)) {
      coverage = capture.installation().coverage(from);
      coverageFrom = from;
    }
    return coverage;
  }
}

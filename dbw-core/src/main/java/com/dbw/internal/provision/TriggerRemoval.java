package com.dbw.internal.provision;

import com.dbw.internal.connection.RetryPolicy;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Takes a watch's triggers away, and those of this user's watches whose process has died. */
public final class TriggerRemoval {
  private final Installation installation;
  private final Consumer<String> onBlocked;
  private int removed;

  public TriggerRemoval(Installation installation, Consumer<String> onBlocked) {
    this.installation = installation;
    this.onBlocked = onBlocked;
  }

  /**
   * Returns how many tables lost their triggers. A transient watch is unregistered too.
   *
   * @param givenUp tells which of the watch's own tables it gives up
   * @param isNeeded tells whether a dead process's watch must stay, with its history
   */
  public int leave(Watch own, Predicate<WatchedTable> givenUp, Predicate<Watch> isNeeded) {
    for (Map.Entry<Watch, List<WatchedTable>> entry :
        installation.snapshot().watches().entrySet()) {
      Watch watch = entry.getKey();
      if (watch.id().equals(own.id())) {
        release(watch, entry.getValue().stream().filter(givenUp).toList());
        unregister(watch);
      } else if (!RunWatches.isRun(watch)
          && isAbandoned(watch, own.who())
          && !isNeeded.test(watch)) {
        release(watch, entry.getValue());
        unregister(watch);
      }
    }
    return removed;
  }

  /** Tells whether a watch is a transient one of this user and machine, whose process has died. */
  public static boolean isAbandoned(Watch watch, String who) {
    Long pid = watch.pid();
    return pid != null && watch.who().equals(who) && ProcessHandle.of(pid).isEmpty();
  }

  public void release(Watch watch, List<WatchedTable> tables) {
    Set<WatchedTable> left = new LinkedHashSet<>(tables);
    RetryPolicy.retry(RetryPolicy.USUAL, onBlocked, () -> releaseUnblocked(watch, left));
  }

  /** Goes on past a table that is locked, and throws for the first such at the end. */
  private void releaseUnblocked(Watch watch, Set<WatchedTable> left) {
    DatabaseException blocked = null;
    for (WatchedTable table : List.copyOf(left)) {
      try {
        removed += installation.release(watch, table) ? 1 : 0;
        left.remove(table);
      } catch (DatabaseException e) {
        if (e.reason() != DatabaseException.Reason.BLOCKED) {
          throw e;
        }
        blocked = blocked == null ? e : blocked;
      }
    }
    if (blocked != null) {
      throw blocked;
    }
  }

  /** Leaves a lasting watch registered. */
  public void unregister(Watch watch) {
    if (watch.pid() != null) {
      RetryPolicy.retry(RetryPolicy.USUAL, onBlocked, () -> installation.unregister(watch));
    }
  }
}

package com.dbw.watch;

import com.dbw.Database;
import com.dbw.Notice;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.config.ColumnList;
import com.dbw.config.Target;
import com.dbw.connect.Connector;
import com.dbw.connect.ManagedLink;
import com.dbw.feed.View;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditLog.Gap;
import com.dbw.spi.AuditLog.Range;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation;
import com.dbw.spi.Installation.Listing;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.TriggerCapture;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import java.util.Map;

/** Takes a watch's triggers away, and those of this user's watches whose process has died. */
final class Departure {
  private final Installation installation;
  private final Consumer<String> blockers;
  private int removed;

  Departure(Installation installation, Consumer<String> blockers) {
    this.installation = installation;
    this.blockers = blockers;
  }

  /** Returns how many tables lost their triggers. A transient watch also leaves the register. */
  int leave(Watch own) {
    for (Map.Entry<Watch, List<Listing>> entry : installation.survey().register().entrySet()) {
      Watch watch = entry.getKey();
      if (watch.id().equals(own.id()) || (watch.who().equals(own.who()) && isDead(watch))) {
        release(watch, entry.getValue());
      }
    }
    return removed;
  }

  private static boolean isDead(Watch watch) {
    Long pid = watch.pid();
    return pid != null && ProcessHandle.of(pid).isEmpty();
  }

  private void release(Watch watch, List<Listing> tables) {
    for (Listing table : tables) {
      Patience.retry(
          Patience.USUAL, blockers, () -> removed += installation.release(watch, table) ? 1 : 0);
    }
    if (watch.pid() != null) {
      Patience.retry(Patience.USUAL, blockers, () -> installation.unregister(watch));
    }
  }
}

package com.dbw.jdbc.internal.capture;

import com.dbw.Notice;
import com.dbw.TableName;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Finds the writes that reach a watched table under another name. It asks once for each name. */
record IndirectWriteDetector(CaptureContext hub, Vendor vendor, GapNotices gaps) {
  /** Is called after the write, when the name exists and the transaction is sound. */
  Optional<Notice> through(TableName name) throws SQLException {
    if (hub.scope().excludes(name)) {
      return Optional.empty();
    }
    List<TableName> relatives = hub.relatives().find(name);
    if (relatives == null) {
      boolean isGuarded = !vendor.commitsEachStatement();
      Exception failure = null;
      if (isGuarded) {
        vendor.guard();
      }
      try {
        relatives = hub.relatives().put(name, vendor.relatives(name));
      } catch (SQLException | RuntimeException e) {
        failure = e;
      }
      if (isGuarded) {
        vendor.unguard(failure);
      }
    }
    if (relatives == null) {
      return Optional.of(gaps.statement("the proxy could not look " + name + " up"));
    }
    return relatives.stream().anyMatch(hub.scope()::excludes)
        ? Optional.empty()
        : relatives.stream()
            .filter(hub.scope()::mayWatch)
            .findFirst()
            .map(watched -> gaps.detour(name, watched));
  }
}

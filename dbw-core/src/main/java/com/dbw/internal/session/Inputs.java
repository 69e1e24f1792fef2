package com.dbw.internal.session;

import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.internal.history.HistoryReader;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.history.Window;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.Follower;
import com.dbw.spi.AuditLog;
import com.dbw.spi.AuditLog.Extent;
import com.dbw.spi.AuditSource;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Pairs each source of a session with its lens, for a feed. */
final class Inputs {
  private Inputs() {}

  /** Returns inputs that show a selection and then, if live, the changes as they happen. */
  static List<Pipeline.Input> selected(
      List<Site> up, Scope scope, Selection selection, boolean live) {
    List<Extent> extents = new ArrayList<>();
    List<SelectionResolver> selectors = new ArrayList<>();
    for (Site site : up) {
      AuditLog log = site.reader().log();
      Extent extent = log.advance();
      extents.add(extent);
      selectors.add(new SelectionResolver(log, extent, lens(site, scope, operation -> true)));
    }
    List<Window> windows =
        up.isEmpty() ? List.of() : SelectionResolver.resolve(selection, selectors);
    List<Pipeline.Input> inputs = new ArrayList<>();
    for (int i = 0; i < up.size(); i++) {
      Site site = up.get(i);
      Window window = windows.get(i);
      Extent extent = extents.get(i);
      HistoryReader history =
          site.history().open(window, extent, site.tables(scope), site.takeNotices());
      AuditSource source = live ? new LiveSource(site, history, extent) : history;
      inputs.add(
          new Pipeline.Input(
              source,
              lens(site, scope, window.cut(extent)),
              live ? site.reader().database() : null));
    }
    return inputs;
  }

  /** Returns the input of a database that is down, and is watched from when it comes up. */
  static Pipeline.Input late(Site site, Scope scope) {
    return new Pipeline.Input(
        new LiveSource(site, null, null),
        lens(site, scope, operation -> true),
        site.reader().database());
  }

  static Pipeline.Input of(Follower follower, Scope scope) {
    return new Pipeline.Input(
        follower.source(),
        new EventFilter(follower.view(), scope.tables(follower)),
        follower.database());
  }

  private static EventFilter lens(Site site, Scope scope, Predicate<Operation> selected) {
    return site.lens(scope, view -> view, selected);
  }
}

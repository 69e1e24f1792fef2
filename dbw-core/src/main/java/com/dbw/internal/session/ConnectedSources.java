package com.dbw.internal.session;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.connection.RetryPolicy;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceHistory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The sources of a session, in the order of their targets, and the connections that they use. */
public final class ConnectedSources implements AutoCloseable {
  private final List<ConnectedTarget> targets = new ArrayList<>();
  private final List<ManagedLink> links = new ArrayList<>();
  private @Nullable List<ChangeSource> readers;

  public void add(ConnectedTarget target) {
    targets.add(target);
  }

  ManagedLink closeLater(ManagedLink link) {
    links.add(link);
    return link;
  }

  public List<ConnectedTarget> targets() {
    return List.copyOf(targets);
  }

  public List<ChangeSource> all() {
    return of(target -> true);
  }

  public List<ChangeSource> reachable() {
    return of(target -> target.outage() == null);
  }

  List<ChangeSource> of(Predicate<ConnectedTarget> test) {
    return targets.stream().filter(test).flatMap(target -> target.sources().stream()).toList();
  }

  public boolean isReachable(ChangeSource source) {
    return reachable().contains(source);
  }

  public void requireAllReachable() {
    for (ConnectedTarget target : targets) {
      if (target.outage() != null) {
        throw target.outage();
      }
    }
  }

  /** Returns a notice for each database that could not be reached. */
  public List<Notice> outages() {
    List<Notice> notices = new ArrayList<>();
    for (ConnectedTarget target : targets) {
      if (target.outage() != null) {
        String message = target.outage().getMessage() + RetryPolicy.KEEPS_TRYING;
        notices.add(Notice.now(target.database(), Notice.Cause.RETRYING, null, message));
      }
    }
    return notices;
  }

  /** Returns the sources to read: of several that have the same history, only the first. */
  public List<ChangeSource> readers() {
    if (readers == null) {
      List<ChangeSource> distinct = new ArrayList<>();
      for (ChangeSource source : all()) {
        if (distinct.stream().noneMatch(earlier -> join(earlier, source))) {
          distinct.add(source);
        }
      }
      readers = distinct;
    }
    return readers;
  }

  private boolean join(ChangeSource earlier, ChangeSource later) {
    Optional<SourceHistory> first = earlier.storedHistory();
    Optional<SourceHistory> second = later.storedHistory();
    return first.isPresent()
        && second.isPresent()
        && isReachable(earlier) == isReachable(later)
        && first.get().join(second.get(), isReachable(later));
  }

  /** Returns an input for each source. One whose database is down is left out, unless live. */
  public List<Pipeline.Input> inputs(Selection selection, boolean live) {
    List<SourceHistory> histories = new ArrayList<>();
    List<ChangeSource> others = new ArrayList<>();
    for (ChangeSource source : readers()) {
      Optional<SourceHistory> history = source.storedHistory();
      if (history.isPresent() && isReachable(source)) {
        histories.add(history.get());
      } else if (live || isReachable(source)) {
        others.add(source);
      }
    }
    List<Pipeline.Input> inputs = new ArrayList<>(SourceHistory.select(histories, selection, live));
    others.forEach(source -> inputs.add(source.read(live)));
    return inputs;
  }

  @Override
  public void close() {
    try {
      Closing.all(all(), ChangeSource::close);
    } finally {
      links.forEach(ManagedLink::close);
    }
  }
}

package com.dbw.internal.session;

import com.dbw.UsageException;
import com.dbw.internal.source.Follower;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The watches of a session that keep no history. */
final class Followers implements AutoCloseable {
  private final List<Follower> all = new ArrayList<>();
  private final Set<Follower> down = new HashSet<>();

  void add(Follower follower, boolean isDown) {
    all.add(follower);
    if (isDown) {
      down.add(follower);
    }
  }

  List<Follower> all() {
    return List.copyOf(all);
  }

  /** Returns those whose database could be reached. */
  List<Follower> up() {
    return all.stream().filter(follower -> !down.contains(follower)).toList();
  }

  <T extends Follower> List<T> of(Class<T> kind) {
    return all.stream().filter(kind::isInstance).map(kind::cast).toList();
  }

  List<LogicalWatch> logical() {
    return of(LogicalWatch.class);
  }

  /** Throws if one of them stands in for triggers, which a command needs. */
  void requireTriggers(String reason) {
    for (Follower follower : all) {
      Optional<String> remedy = follower.remedy();
      if (remedy.isPresent()) {
        throw new UsageException(reason + ", and " + remedy.get());
      }
    }
  }

  /** Throws if a stream would hold a part of a transaction, and another source the rest. */
  void requireOwnDatabases(List<WatchedDatabase> withTriggers) {
    Set<String> addresses = new HashSet<>();
    withTriggers.forEach(database -> addresses.add(database.link().connector().address()));
    for (LogicalWatch watch : logical()) {
      if (!addresses.add(watch.address())) {
        throw new UsageException(
            ("Two targets lead to database %s, and logical capture would split its transactions"
                    + " between them. List all its tables in one config, or use triggers in both.")
                .formatted(watch.database().name()));
      }
    }
  }

  @Override
  public void close() {
    all.forEach(Follower::close);
  }
}

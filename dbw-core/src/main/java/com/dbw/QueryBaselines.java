package com.dbw;

import com.dbw.config.Query;
import com.dbw.config.Target;
import com.dbw.internal.source.query.Baselines;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** The results of named queries that are kept between runs, for one database and login. */
public final class QueryBaselines {
  private final Baselines baselines;

  /** One kept result, without its rows. */
  public record Entry(Query query, long rows, Instant at) {}

  /** Does not connect, and creates nothing. */
  public QueryBaselines(Path folder, Target target) {
    this.baselines = new Baselines(folder, target.database());
  }

  /** Returns the folder in which the {@code dbw} command keeps this user's baselines. */
  public static Path defaultFolder() {
    return Baselines.home(System.getenv());
  }

  /** Returns all, by name. One that cannot be read is reported, and does not hide the others. */
  public List<Entry> list(Consumer<DbwException> unreadable) {
    return baselines.list(unreadable).stream()
        .map(entry -> new Entry(entry.query(), entry.rows(), entry.at()))
        .toList();
  }

  /**
   * Returns the query that is kept under a name.
   *
   * @throws UsageException if there is none
   */
  public Query query(String name) {
    return baselines.query(name);
  }

  /**
   * Removes a baseline, also a damaged one.
   *
   * @throws UsageException if there is none
   */
  public void drop(String name) {
    baselines.drop(name);
  }
}

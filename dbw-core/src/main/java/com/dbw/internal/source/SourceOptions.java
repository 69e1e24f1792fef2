package com.dbw.internal.source;

import com.dbw.Notice;
import com.dbw.config.ChecksumCache;
import com.dbw.config.ColumnList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What all sources of a session are given.
 *
 * @param view as the user asked for it, without the targets' own columns
 * @param otherMasks the masks of all targets. Each applies to every source, since two targets may
 *     lead to one database
 * @param notices takes the notices that do not go through a pipeline, such as those of a start
 * @param temporary whether the sources' triggers go when they are closed
 * @param historyFolder where the local histories are, if the session uses them
 * @param keepsTriggers whether dbw stays in a URL's database, even with a history folder
 */
public record SourceOptions(
    View view,
    ColumnList otherMasks,
    TableScope scope,
    Consumer<Notice> notices,
    @Nullable ChecksumCache cache,
    @Nullable BaselineUse baselines,
    boolean temporary,
    @Nullable Path historyFolder,
    boolean keepsTriggers) {

  /** Where queries' baselines are, and whether they advance as changes are shown. */
  public record BaselineUse(Path folder, boolean advances) {}

  /** Tells whether dbw is to leave a target's database, and take the history along. */
  public boolean leaves(Target target) {
    return historyFolder != null && (temporary || (!keepsTriggers && target.file() == null));
  }

  /** Tells whether a filter or a mask may name a table. */
  public boolean namesTables(Target target) {
    return !scope.list().entries().isEmpty() || !viewOf(target).mask().isEmpty();
  }

  /** Returns the view of one target's sources. */
  public View viewOf(Target target) {
    return view.and(target.ignore(), otherMasks.and(target.mask()));
  }
}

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
 */
public record SourceOptions(
    View view,
    ColumnList otherMasks,
    TableScope scope,
    Consumer<Notice> notices,
    @Nullable ChecksumCache cache,
    @Nullable BaselineUse baselines,
    boolean temporary) {

  /** Where queries' baselines are, and whether they advance as changes are shown. */
  public record BaselineUse(Path folder, boolean advances) {}

  /** Tells whether a filter or a mask may name a table. */
  public boolean namesTables(Target target) {
    return !scope.list().entries().isEmpty() || !viewOf(target).mask().isEmpty();
  }

  /** Returns the view of one target's sources. */
  public View viewOf(Target target) {
    return view.and(target.ignore(), otherMasks.and(target.mask()));
  }
}

package com.dbw.internal.schema;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Notice.Cause;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Makes one notice of those for many tables that were dropped, or made anew as they were. */
public final class NoticeMerger {
  private static final int MOST_SEPARATE = 3;
  private static final int MOST_NAMED = 100;

  private NoticeMerger() {}

  /**
   * Merges notices that no operation stands between. The merged one takes the first one's place.
   */
  public static List<Event> merge(List<Event> events) {
    List<Event> merged = new ArrayList<>(events.size());
    List<Notice> run = new ArrayList<>();
    for (Event event : events) {
      if (event instanceof Notice notice) {
        run.add(notice);
      } else {
        flush(run, merged);
        merged.add(event);
      }
    }
    flush(run, merged);
    return merged;
  }

  private static void flush(List<Notice> run, List<Event> merged) {
    if (run.size() > MOST_SEPARATE) {
      merge(run, Cause.TABLE_DROPPED, "%d tables dropped: %s");
      merge(run, Cause.TABLE_REMADE, "%d tables dropped, and now created again as they were: %s");
    }
    merged.addAll(run);
    run.clear();
  }

  private static void merge(List<Notice> run, Cause cause, String message) {
    List<Notice> alike = new ArrayList<>();
    List<Notice> others = new ArrayList<>();
    int place = 0;
    for (Notice notice : run) {
      place = alike.isEmpty() ? others.size() : place;
      boolean merges =
          notice.cause() == cause
              && notice.change() != null
              && new TableComparison(notice.change(), false).hasNoDetails();
      (merges ? alike : others).add(notice);
    }
    if (alike.size() <= MOST_SEPARATE) {
      return;
    }
    String names =
        alike.stream()
            .limit(MOST_NAMED)
            .map(notice -> String.valueOf(notice.table()))
            .collect(Collectors.joining(", ", "", alike.size() > MOST_NAMED ? ", …" : ""));
    Notice first = alike.get(0);
    others.add(
        place,
        new Notice(
            first.database(),
            first.at(),
            first.kind(),
            cause,
            null,
            message.formatted(alike.size(), names)));
    run.clear();
    run.addAll(others);
  }
}

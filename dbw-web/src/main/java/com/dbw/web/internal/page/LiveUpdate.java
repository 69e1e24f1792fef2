package com.dbw.web.internal.page;

import static java.util.stream.Collectors.joining;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Timeline;
import com.dbw.UsageException;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.source.Databases;
import com.dbw.web.internal.source.FeedState;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a request that waits for news. The browser sends the next when it has shown this
 * one, so a busy database cannot flood it.
 *
 * @param revision changes if the list has to be read again
 * @param trouble why changes are not arriving
 * @param traffic the number of transactions so far in each database
 * @param older set if more has come than these entries, which then replace the list
 */
record LiveUpdate(
    long revision,
    String trouble,
    String traffic,
    List<EntryList.Item> items,
    long after,
    @Nullable String older) {

  /** Looking now and then finds marks that were set elsewhere, and keeps a connection open. */
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);

  static LiveUpdate await(Request request, Databases databases) {
    FeedState state = request.database().state();
    long version = state.version();
    LiveUpdate update = now(request, databases);
    if (update.revision == request.number("revision", update.revision) && !update.hasChanges()) {
      try {
        state.await(version, LONGEST_WAIT);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
      return state.version() == version ? update : now(request, databases);
    }
    return update;
  }

  private boolean hasChanges() {
    return items.stream().anyMatch(item -> item.change() != null);
  }

  private static LiveUpdate now(Request request, Databases databases) {
    FeedState state = request.database().state();
    long revision = state.revision();
    String trouble = state.trouble();
    String traffic =
        databases.all().stream()
            .map(each -> "" + each.state().transactions())
            .collect(joining(" "));
    long after = request.number("after", -1);
    if (after >= 0 && trouble.isEmpty()) {
      try {
        Timeline.Page page =
            request.database().browse(request.scope(), timeline -> news(request, timeline, after));
        List<Timeline.Entry> entries = page.entries().stream().filter(LiveUpdate::isNews).toList();
        return new LiveUpdate(
            revision,
            "",
            traffic,
            EntryList.items(request, entries),
            Math.max(after, page.covers().last()),
            EntryList.older(request, page));
      } catch (UsageException e) {
        // The list says what is wrong with the filters.
      } catch (DbwException e) {
        trouble = TerminalText.escape(String.valueOf(e.getMessage()));
      }
    }
    return new LiveUpdate(revision, trouble, traffic, List.of(), after, null);
  }

  private static Timeline.Page news(Request request, Timeline timeline, long after) {
    Selection since = new Selection.SinceNo(after);
    return timeline.before(
        request.point("until").map(since::until).orElse(since), Long.MAX_VALUE, EntryList.SIZE);
  }

  /** A remark is about this request's own selection, which the reader has not made. */
  private static boolean isNews(Timeline.Entry entry) {
    return !(entry instanceof Timeline.NoticeEntry each)
        || each.notice().kind() != Notice.Kind.STATUS;
  }
}

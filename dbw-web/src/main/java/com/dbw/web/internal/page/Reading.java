package com.dbw.web.internal.page;

import com.dbw.Feed;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.web.internal.view.NoticeView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** The first operations of a feed: as many as one response shows. */
final class Reading implements Output {
  private static final long MOST_CHARS = 20_000_000;

  private final int most;
  private final List<Operation> operations = new ArrayList<>();
  private final List<NoticeView> notices = new ArrayList<>();
  private long chars;
  private long next;

  private Reading(int most) {
    this.most = most;
  }

  static Reading of(Feed feed, int most) {
    Reading reading = new Reading(most);
    try {
      feed.run(reading);
    } catch (CancellationException enough) {
      try {
        feed.awaitIdle();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
    return reading;
  }

  @Override
  public void operation(Operation operation) {
    if (operations.size() == most || chars > MOST_CHARS) {
      next = operation.no();
      // Feed.stop() would let the rest of the transaction come first.
      throw new CancellationException();
    }
    operations.add(operation);
    chars += length(operation.before()) + length(operation.after());
  }

  @Override
  public void notice(Notice notice) {
    if (notice.kind() == Notice.Kind.GAP || notice.kind() == Notice.Kind.SCHEMA) {
      notices.add(NoticeView.of(notice));
    }
  }

  List<Operation> operations() {
    return operations;
  }

  /** Returns the gaps and schema changes among them. */
  List<NoticeView> notices() {
    return notices;
  }

  /** Returns the number of the first operation that was left out, or 0. */
  long next() {
    return next;
  }

  private static long length(@Nullable Row row) {
    return row == null
        ? 0
        : row.values().stream()
            .mapToLong(v -> v instanceof Value.Text t ? t.text().length() : 0)
            .sum();
  }
}

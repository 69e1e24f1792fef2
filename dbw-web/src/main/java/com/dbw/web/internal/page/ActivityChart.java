package com.dbw.web.internal.page;

import com.dbw.Point;
import com.dbw.Timeline;
import com.dbw.Timeline.Bucket;
import com.dbw.Timeline.Span;
import com.dbw.web.internal.view.Numbers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/** Operations over time. A chosen range fills most of it, so that one can choose again within. */
record ActivityChart(
    String caption, List<Bar> bars, List<Tick> ticks, List<Tick> marks, String href) {
  private static final int MOST_BARS = 150;
  private static final long LEAST_SECONDS = 40;
  private static final int MOST_TICKS = 7;
  private static final double LOWEST_BAR = 0.05;

  /** The names of marks stand above it. */
  private static final double HIGHEST_BAR = 0.8;

  private static final long DAY = 86_400;
  private static final long[] STEPS = {
    1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200, DAY
  };

  /** Positions and sizes are percentages. */
  record Bar(
      String x,
      String slot,
      String barX,
      String width,
      String y,
      String height,
      boolean outside,
      String from,
      String to,
      String tip) {}

  record Tick(String x, String label) {
    /** Tells whether its label needs the room on its left. */
    boolean nearEnd() {
      return Double.parseDouble(x.replace("%", "")) > 85;
    }
  }

  static Optional<ActivityChart> of(Request request) {
    return request
        .database()
        .count(
            request.scope(),
            timeline -> timeline.span().map(span -> chart(request, timeline, span)));
  }

  private static ActivityChart chart(Request request, Timeline timeline, Span span) {
    Instant since = time(request, "since", timeline).orElse(span.first());
    Instant until = time(request, "until", timeline).orElse(span.last());
    long start = since.getEpochSecond();
    long end = Math.max(until.getEpochSecond(), start + 1);
    long margin = Math.max((end - start) / 8, (LEAST_SECONDS - end + start) / 2);
    start -= since.equals(span.first()) ? 1 : margin;
    end = Math.max(end + (until.equals(span.last()) ? 0 : margin), start + LEAST_SECONDS);
    long step = step((end - start) / (double) MOST_BARS);
    long offset = Times.local(until).getOffset().getTotalSeconds();
    start -= Math.floorMod(start + offset, step);
    int count = (int) ((end - start + step - 1) / step);
    Window window = new Window(start, count * step);

    List<Bucket> buckets =
        timeline.activity(
            Instant.ofEpochSecond(start), Instant.ofEpochSecond(start + count * step), count);
    long highest = buckets.stream().mapToLong(Bucket::operations).max().orElse(0);
    List<Bar> bars = new ArrayList<>();
    for (Bucket bucket : buckets) {
      boolean outside = !bucket.to().isAfter(since) || !bucket.from().isBefore(until);
      bars.add(bar(bucket, window, step, highest, outside));
    }
    List<Tick> marks = new ArrayList<>();
    timeline
        .marks()
        .forEach(
            (name, mark) -> {
              if (window.contains(mark.at())) {
                marks.add(new Tick(window.x(mark.at().toEpochMilli() / 1000.0), name));
              }
            });
    return new ActivityChart(
        "Operations per %s, at most %s".formatted(words(step), Numbers.of(highest)),
        bars,
        ticks(window, offset),
        marks,
        request.filtered("").without("since", "until").toString());
  }

  private record Window(long start, long seconds) {
    String x(double second) {
      return percent((second - start) / seconds);
    }

    boolean contains(Instant time) {
      return time.getEpochSecond() >= start && time.getEpochSecond() < start + seconds;
    }
  }

  private static Optional<Instant> time(Request request, String name, Timeline timeline) {
    return request
        .point(name)
        .map(
            point ->
                point instanceof Point.Time at
                    ? at.time()
                    : point instanceof Point.Mark mark && timeline.marks().containsKey(mark.name())
                        ? timeline.marks().get(mark.name()).at()
                        : null);
  }

  private static Bar bar(Bucket bucket, Window window, long step, long highest, boolean outside) {
    // By the square root, a single row stays visible beside an import of thousands.
    double height =
        bucket.operations() == 0
            ? 0
            : Math.max(LOWEST_BAR, HIGHEST_BAR * Math.sqrt(bucket.operations() / (double) highest));
    long from = bucket.from().getEpochSecond();
    return new Bar(
        window.x((double) from),
        percent(step / (double) window.seconds),
        window.x(from + 0.12 * step),
        percent(0.76 * step / window.seconds),
        percent(1 - height),
        percent(height),
        outside,
        Times.parameter(bucket.from()),
        Times.parameter(bucket.to()),
        Times.brief(bucket.from()) + " · " + Numbers.count(bucket.operations(), "operation"));
  }

  private static List<Tick> ticks(Window window, long offset) {
    long step = step(window.seconds / (double) MOST_TICKS);
    long first = window.start + Math.floorMod(-window.start - offset, step);
    String pattern = step < 60 ? "HH:mm:ss" : step < DAY ? "HH:mm" : "yyyy-MM-dd";
    return LongStream.iterate(
            first, at -> at < window.start + window.seconds * 0.95, at -> at + step)
        .mapToObj(
            at ->
                new Tick(
                    window.x((double) at),
                    Times.format(
                        Instant.ofEpochSecond(at),
                        (at + offset) % DAY == 0 ? "yyyy-MM-dd" : pattern)))
        .toList();
  }

  /** Returns the least round number of seconds that is enough. */
  private static long step(double seconds) {
    return LongStream.of(STEPS)
        .filter(step -> step >= seconds)
        .findFirst()
        .orElse((long) Math.ceil(seconds / DAY) * DAY);
  }

  private static String words(long seconds) {
    Duration time = Duration.ofSeconds(seconds);
    String words =
        time.toDays() > 0
            ? Numbers.count(time.toDays(), "day")
            : time.toHours() > 0
                ? Numbers.count(time.toHours(), "hour")
                : time.toMinutes() > 0
                    ? Numbers.count(time.toMinutes(), "minute")
                    : Numbers.count(seconds, "second");
    return words.replaceFirst("^1 ", "");
  }

  private static String percent(double share) {
    return Math.round(share * 100_000) / 1000.0 + "%";
  }
}

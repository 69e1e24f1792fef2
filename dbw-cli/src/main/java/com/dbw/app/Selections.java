package com.dbw.app;

import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.internal.text.Moments;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the flags that select a part of the history. */
final class Selections {
  private static final String NUMBER = "\\d{1,18}";

  private Selections() {}

  /** Returns the selection. With nothing but an end, it starts where the history does. */
  static Optional<Selection> of(Arguments arguments) {
    Optional<Selection> start = withoutEnd(arguments);
    return start.isPresent() || arguments.has(Flag.UNTIL)
        ? Optional.of(ended(start.orElse(Selection.all()), arguments))
        : start;
  }

  /** Returns a selection with the end that the arguments give, if any. */
  static Selection ended(Selection selection, Arguments arguments) {
    return arguments
        .value(Flag.UNTIL)
        .map(end -> selection.until(point(Flag.UNTIL, end)))
        .orElse(selection);
  }

  static Optional<Selection> withoutEnd(Arguments arguments) {
    arguments.requireAtMostOne(Flag.STARTS);
    return arguments
        .value(Flag.LATEST)
        .map(Selections::latest)
        .or(() -> arguments.value(Flag.SINCE).map(Selections::since))
        .or(() -> arguments.value(Flag.NO).map(Selections::numbers))
        .or(() -> arguments.value(Flag.TX).map(Selection.OfTransaction::new));
  }

  /** Reads a flag that takes a number, a mark or a time. */
  static Point point(Flag flag, String text) {
    Point point =
        Point.parse(text)
            .orElseThrow(
                () ->
                    Arguments.bad(
                        flag,
                        text,
                        "a number, a mark, or a time such as 14:30 or 2027-01-02T14:30"));
    // An end may be still to come.
    return point instanceof Point.Time at && !flag.equals(Flag.UNTIL)
        ? new Point.Time(start(flag, text, at.time()))
        : point;
  }

  private static Selection latest(String text) {
    if (text.matches(NUMBER)) {
      return new Selection.Latest(Long.parseLong(text));
    }
    return new Selection.Recent(
        Moments.duration(text)
            .orElseThrow(
                () ->
                    Arguments.bad(
                        Flag.LATEST, text, "a count, or a time such as 30s, 5m, 2h or 1d")));
  }

  private static Selection since(String text) {
    // A while counts back on the database's clock.
    return Moments.duration(text)
        .<Selection>map(Selection.Recent::new)
        .orElseGet(() -> Selection.since(point(Flag.SINCE, text)));
  }

  /** Refuses a time of day that is still to come, which was probably meant as yesterday's. */
  static Instant start(Flag flag, String text, Instant time) {
    if (text.matches("\\d\\d?:.*") && time.isAfter(Instant.now())) {
      throw Arguments.bad(flag, text, "a time that has passed today, or one with its date");
    }
    return time;
  }

  private static Selection numbers(String text) {
    Matcher range = Pattern.compile("(%s)(\\.\\.(%s)?)?".formatted(NUMBER, NUMBER)).matcher(text);
    if (range.matches()) {
      long first = Long.parseLong(range.group(1));
      long open = range.group(2) == null ? first : Long.MAX_VALUE;
      long last = range.group(3) == null ? open : Long.parseLong(range.group(3));
      if (first >= 1 && first <= last) {
        return new Selection.Numbers(first, last);
      }
    }
    throw Arguments.bad(Flag.NO, text, "a number from 1, or a rising range such as 17..23");
  }
}

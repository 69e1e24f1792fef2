package com.dbw.web.internal.view;

import com.dbw.internal.text.Words;
import java.util.Locale;

/** How counts are written on a page. */
public final class Numbers {
  private Numbers() {}

  /** Returns a number with its thousands apart: {@code 1,000}. */
  public static String of(long number) {
    return number < 1000 ? Long.toString(number) : String.format(Locale.ROOT, "%,d", number);
  }

  /** Returns a number with a regular noun: {@code 1,000 rows}. */
  public static String count(long number, String noun) {
    return Words.count(number, noun).replace(number + " ", of(number) + " ");
  }

  /** Returns a range of operation numbers as {@code --no} takes it. */
  public static String span(long first, long last) {
    return first == last ? Long.toString(first) : first + ".." + last;
  }
}

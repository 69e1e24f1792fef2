package com.dbw.internal.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** How a name that a person typed is matched with the names that exist. */
public final class Names {
  private static final int LONGEST_COMPARED = 200;

  /** Typing a part of a name counts as this many edits. */
  private static final int PART = 2;

  private Names() {}

  /** Returns the exact match if there is one, else all that match when case is ignored. */
  public static List<String> matching(String typed, Collection<String> names) {
    return names.contains(typed)
        ? List.of(typed)
        : names.stream().filter(typed::equalsIgnoreCase).distinct().toList();
  }

  /** Returns a sentence, with a leading space, that offers a name if one is near; or nothing. */
  public static String suggestion(String typed, Collection<String> names) {
    return names.stream()
        .filter(name -> isNear(typed, name))
        .min(Comparator.comparingInt(name -> distance(typed, name)))
        .map(Names::didYouMean)
        .orElse("");
  }

  /** Returns a sentence, with a leading space, that offers a name. */
  public static String didYouMean(String name) {
    return " Did you mean '" + name + "'?";
  }

  /** A part of a name is near, and so is one with a letter in three wrong, or two swapped. */
  private static boolean isNear(String typed, String name) {
    // The dashes of two flags are no likeness.
    String one = comparable(typed).replaceFirst("^-+", "");
    String other = comparable(name).replaceFirst("^-+", "");
    int edits = edits(one, other);
    return isPart(one, other)
        || edits <= Math.max(one.length(), other.length()) / 3
        || (edits == 2 && Arrays.equals(sorted(one), sorted(other)))
        || isNearMiss(one, other);
  }

  private static boolean isPart(String typed, String name) {
    return (name.contains(typed) || typed.startsWith(name))
        && Math.min(typed.length(), name.length()) > PART;
  }

  /**
   * Tells whether a typed name looks like a typo of another: a letter or two left out or added, two
   * swapped, or one wrong in a long name. {@code passport} is not a typo of {@code password}.
   */
  public static boolean isNearMiss(String typed, String name) {
    String one = comparable(typed);
    String other = comparable(name);
    int edits = edits(one, other);
    boolean swapped = edits == 2 && Arrays.equals(sorted(one), sorted(other));
    boolean typo =
        edits <= 1 || swapped || (edits == 2 && Math.abs(one.length() - other.length()) == 2);
    return edits == 0
        || (typo
            && Math.min(one.length(), other.length()) >= 4
            && Math.max(one.length(), other.length()) >= 5);
  }

  private static int[] sorted(String name) {
    return name.chars().sorted().toArray();
  }

  private static int distance(String typed, String name) {
    String one = comparable(typed);
    String other = comparable(name);
    int edits = edits(one, other);
    return isPart(one, other) ? Math.min(edits, PART) : edits;
  }

  private static String comparable(String name) {
    return name.substring(0, Math.min(name.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
  }

  private static int edits(String from, String to) {
    int[] costs = new int[to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j <= to.length(); j++) {
        int above = costs[j];
        int swap = i > 0 && from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1;
        costs[j] = i == 0 ? j : Math.min(diagonal + swap, Math.min(above, costs[j - 1]) + 1);
        diagonal = above;
      }
    }
    return costs[to.length()];
  }
}

package com.dbw.internal.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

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

  /** Returns the name with the fewest edits to the typed one. */
  public static Optional<String> nearest(String typed, Collection<String> names) {
    return names.stream().min(Comparator.comparingInt(name -> distance(typed, name)));
  }

  /** Returns a sentence, with a leading space, that offers the nearest name; or nothing. */
  public static String suggestion(String typed, Collection<String> names) {
    return nearest(typed, names)
        .map(
            name ->
                distance(typed, name) <= Math.max(PART, typed.length() / 2)
                    ? " Did you mean '" + name + "'?"
                    : " The nearest is '" + name + "'.")
        .orElse("");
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
    boolean part = other.contains(one) || one.startsWith(other);
    return part && Math.min(one.length(), other.length()) > PART ? Math.min(edits, PART) : edits;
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

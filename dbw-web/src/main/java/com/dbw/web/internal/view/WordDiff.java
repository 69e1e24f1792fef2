package com.dbw.web.internal.view;

import com.github.difflib.DiffUtils;
import com.github.difflib.algorithm.DiffAlgorithmListener;
import com.github.difflib.patch.AbstractDelta;
import com.github.difflib.patch.Chunk;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;

/** The words in which two texts differ. */
record WordDiff(List<Range> before, List<Range> after) {
  /** The comparison takes time by words times edits. Beyond these, the middle is one change. */
  private static final int MOST_CHARS = 200_000;

  private static final int MOST_EDITS = 300;

  private static final DiffAlgorithmListener EDIT_LIMIT =
      new DiffAlgorithmListener() {
        @Override
        public void diffStart() {}

        @Override
        public void diffStep(int edits, int most) {
          if (edits > MOST_EDITS) {
            throw new CancellationException();
          }
        }

        @Override
        public void diffEnd() {}
      };

  /**
   * Changed characters, without the one at {@code end}. Empty where only the other side has any.
   */
  record Range(int start, int end) {}

  /** Marks both texts from end to end, as for two numbers. */
  static WordDiff whole(String a, String b) {
    return new WordDiff(List.of(new Range(0, a.length())), List.of(new Range(0, b.length())));
  }

  static WordDiff of(String a, String b) {
    int shorter = Math.min(a.length(), b.length());
    int head = 0;
    while (head < shorter && a.charAt(head) == b.charAt(head)) {
      head++;
    }
    while (!isBoundary(a, head) || !isBoundary(b, head)) {
      head--;
    }
    int tail = 0;
    while (tail < shorter - head
        && a.charAt(a.length() - 1 - tail) == b.charAt(b.length() - 1 - tail)) {
      tail++;
    }
    while (!isBoundary(a, a.length() - tail) || !isBoundary(b, b.length() - tail)) {
      tail--;
    }
    Range old = new Range(head, a.length() - tail);
    Range now = new Range(head, b.length() - tail);
    WordDiff middle = new WordDiff(List.of(old), List.of(now));
    if (Math.max(old.end, now.end) - head > MOST_CHARS) {
      return middle;
    }
    try {
      List<String> oldWords = words(a, old);
      List<String> newWords = words(b, now);
      List<AbstractDelta<String>> deltas =
          DiffUtils.diff(oldWords, newWords, EDIT_LIMIT).getDeltas();
      return new WordDiff(
          ranges(a, head, oldWords, deltas.stream().map(AbstractDelta::getSource).toList()),
          ranges(b, head, newWords, deltas.stream().map(AbstractDelta::getTarget).toList()));
    } catch (CancellationException tooManyEdits) {
      return middle;
    }
  }

  private static List<Range> ranges(
      String text, int head, List<String> words, List<Chunk<String>> chunks) {
    int[] offsets = new int[words.size() + 1];
    offsets[0] = head;
    for (int i = 0; i < words.size(); i++) {
      offsets[i + 1] = offsets[i] + words.get(i).length();
    }
    List<Range> ranges = new ArrayList<>();
    for (Chunk<String> chunk : chunks) {
      int start = offsets[chunk.getPosition()];
      Range last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
      // Changed words with only a space between them read better as one change.
      if (last != null
          && last.end > last.start
          && chunk.size() > 0
          && start == last.end + 1
          && text.charAt(last.end) == ' ') {
        start = ranges.remove(ranges.size() - 1).start;
      }
      ranges.add(new Range(start, offsets[chunk.getPosition() + chunk.size()]));
    }
    return ranges;
  }

  private static List<String> words(String text, Range range) {
    List<String> words = new ArrayList<>();
    for (int start = range.start, end = start + 1; end <= range.end; end++) {
      if (isBoundary(text, end)) {
        words.add(text.substring(start, end));
        start = end;
      }
    }
    return words;
  }

  private static boolean isBoundary(String text, int index) {
    if (index == 0 || index == text.length()) {
      return true;
    }
    char next = text.charAt(index);
    return !Character.isLowSurrogate(next)
        && Character.getType(next) != Character.NON_SPACING_MARK
        && !(isInWord(next) && isInWord(text.charAt(index - 1)));
  }

  /** Chinese and Japanese have no spaces, so each of their ideographs counts as a word. */
  private static boolean isInWord(char c) {
    return (Character.isLetterOrDigit(c) && !Character.isIdeographic(c))
        || Character.getType(c) == Character.NON_SPACING_MARK;
  }
}

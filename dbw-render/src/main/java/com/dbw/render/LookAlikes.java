package com.dbw.render;

import java.text.Normalizer;

/** Finds texts that differ, but that a terminal may draw alike. */
public final class LookAlikes {
  /** Cyrillic and Greek letters, dashes and quotes, and below them the ASCII that they resemble. */
  private static final String FOREIGN = "аеорсухіјѕАВЕКМНОРСТХІЈЅοΑΒΕΖΗΙΚΜΝΟΡΤΥΧ‐‒–−‘’“”";

  private static final String ASCII = "aeopcyxijsABEKMHOPCTXIJSoABEZHIKMNOPTYX----''\"\"";

  private LookAlikes() {}

  /** Tells whether two texts may look the same. */
  public static boolean match(String a, String b) {
    if (TerminalText.isPrintableAscii(a, a.length())
        && TerminalText.isPrintableAscii(b, b.length())) {
      return a.equals(b);
    }
    return outline(a).equals(outline(b)) || outline(normal(a)).equals(outline(normal(b)));
  }

  private static String normal(String text) {
    return Normalizer.normalize(text, Normalizer.Form.NFKC);
  }

  /** Drops combining marks, which not every terminal draws, and unifies what shares a glyph. */
  private static String outline(String text) {
    StringBuilder outline = new StringBuilder();
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      int twin = FOREIGN.indexOf(c);
      if (c == 0x3000) {
        outline.append("  ");
      } else if (TerminalText.width(c) > 0) {
        outline.appendCodePoint(twin < 0 ? c : ASCII.charAt(twin));
      }
      i += Character.charCount(c);
    }
    return outline.toString();
  }
}

package com.dbw.web.internal.page;

import com.dbw.Transaction;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.Fact;
import java.util.List;
import java.util.Locale;

/**
 * Who wrote a transaction, in brief.
 *
 * @param name the application, or else what is known
 * @param hue one of a few colours, the same for the same name
 */
record Author(String name, String initial, int hue, String user, String tag) {
  private static final int HUES = 8;

  static Author of(Transaction transaction) {
    List<Fact> facts = Fact.of(transaction);
    String app = text(facts, "app");
    String user = text(facts, "user");
    String name = app.isEmpty() ? user : app;
    if (name.isEmpty()) {
      return new Author("Transaction " + TerminalText.escape(transaction.id()), "#", HUES, "", "");
    }
    return new Author(
        name,
        Character.toString(name.codePointAt(0)).toUpperCase(Locale.ROOT),
        Math.floorMod(name.hashCode(), HUES),
        app.isEmpty() ? "" : user,
        text(facts, "tag"));
  }

  private static String text(List<Fact> facts, String name) {
    return facts.stream()
        .filter(fact -> fact.name().equals(name))
        .map(Fact::text)
        .findFirst()
        .orElse("");
  }
}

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

  static Author of(Request request, Transaction transaction) {
    List<Fact> facts = Fact.of(transaction);
    String app = text(facts, "app");
    String user = text(facts, "user");
    String name = app.isEmpty() ? user : app;
    if (name.isEmpty()) {
      // A stored history knows every writer, apart from that of the rows found in a new table.
      String label =
          request.database().isStored()
              ? "Rows found by dbw"
              : "Transaction " + TerminalText.escape(transaction.id());
      return new Author(label, "#", HUES, "", "");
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

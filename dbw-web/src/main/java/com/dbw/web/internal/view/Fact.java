package com.dbw.web.internal.view;

import com.dbw.Transaction;
import com.dbw.render.TerminalText;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is known of a transaction's writer.
 *
 * @param name as the filter by it is called
 * @param raw the value as the database has it
 */
public record Fact(String name, String raw) {

  /** Returns those of application, user, tag and address that are known. */
  public static List<Fact> of(Transaction transaction) {
    List<Fact> facts = new ArrayList<>();
    add(facts, "app", transaction.app());
    add(facts, "user", transaction.user());
    add(facts, "tag", transaction.tag());
    add(facts, "client", transaction.client());
    return facts;
  }

  /** Returns the value, with invisible characters spelled out. */
  public String text() {
    return TerminalText.escape(raw);
  }

  private static void add(List<Fact> facts, String name, @Nullable String value) {
    if (value != null && !value.isEmpty()) {
      facts.add(new Fact(name, value));
    }
  }
}

package com.dbw.internal.mask;

import com.dbw.internal.text.SqlTokens;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;

/** The words of a statement, in lower case, nested as its brackets are. */
final class SqlText {
  private static final Set<String> NO_ALIASES =
      Set.of("where", "group", "order", "join", "left", "right", "on", "from");

  private final List<Node> nodes = new ArrayList<>();

  /** For each name, the names that directly follow it, with or without AS. */
  private final Map<String, Set<String>> nextWords = new HashMap<>();

  /**
   * A token, or a pair of brackets.
   *
   * @param text as it stands, so that a quoted name is no keyword
   * @param name what it names, if it can; else empty
   */
  record Node(String text, String name, List<Node> inside) {
    static final Node NONE = new Node("", "", List.of());

    /** Returns the node at an index, which may be out of range. */
    static Node at(List<Node> nodes, int index) {
      return index >= 0 && index < nodes.size() ? nodes.get(index) : NONE;
    }

    boolean is(String word) {
      return text.equals(word);
    }
  }

  SqlText(String sql) {
    Deque<List<Node>> outer = new ArrayDeque<>();
    List<Node> level = nodes;
    String before = "";
    for (MatchResult token : SqlTokens.of(sql)) {
      String text = lower(token.group());
      Node node = new Node(text, nameOf(text), new ArrayList<>());
      if (node.is(")") || node.is("]")) {
        level = outer.isEmpty() ? level : outer.pop();
      } else {
        level.add(node);
      }
      if (node.is("(") || node.is("[")) {
        outer.push(level);
        level = node.inside;
      }
      if (!node.is("as")) {
        nextWords
            .computeIfAbsent(before, name -> new HashSet<>())
            .add(NO_ALIASES.contains(text) ? "" : node.name);
        nextWords.computeIfAbsent(node.name, name -> new HashSet<>());
        before = node.name;
      }
    }
  }

  static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  private static String nameOf(String token) {
    char first = token.charAt(0);
    if ((first == '"' || first == '`') && token.length() > 1) {
      return token.substring(1, token.length() - 1).replace("\"\"", "\"");
    }
    return (Character.isLetter(first) || first == '_') && !token.endsWith("'") ? token : "";
  }

  List<Node> nodes() {
    return nodes;
  }

  /** Returns every word that could be a name. */
  Set<String> names() {
    return nextWords.keySet();
  }

  /** Tells whether a word is a table's name, or follows that as its alias would. */
  boolean standsFor(String word, String table) {
    return word.equals(table)
        || (!word.isEmpty() && nextWords.getOrDefault(table, Set.of()).contains(word));
  }
}

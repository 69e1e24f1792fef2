package com.dbw.internal.mask;

import com.dbw.internal.mask.SqlText.Node;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * The names whose values a part of a SELECT can return. Those in a WHERE, a join's condition or an
 * ORDER BY are not among them. The SQL is of any dialect, so a word that is not understood counts
 * as a name.
 */
final class SelectReferences {
  private static final Set<String> STARTS = Set.of("select", "with", "table");
  private static final Set<String> SET_OPERATIONS = Set.of("union", "intersect", "except");
  private static final Set<String> AFTER_FROM = Set.of("where", "group", "having", "order");
  private static final Set<String> NO_FUNCTIONS = Set.of("from", "join", "on", "using");
  private static final Node STAR = new Node("*", "", List.of());

  private final Set<Reference> columns = new HashSet<>();
  private final Set<String> rows = new HashSet<>();

  /** A column as it is written. The qualifier is empty if there is none. */
  record Reference(String qualifier, String name) {}

  /**
   * One SELECT of a UNION or the like, or the only one.
   *
   * @param items the expressions of its select list
   * @param from the names in its FROM clause, outside subqueries
   * @param subqueries its subqueries in WITH and FROM, and the functions that it selects from
   */
  record Branch(List<List<Node>> items, Set<String> from, List<Node> subqueries) {
    Branch() {
      this(new ArrayList<>(), new HashSet<>(), new ArrayList<>());
    }
  }

  private enum Clause {
    LIST,
    FROM,
    OTHER
  }

  private SelectReferences() {}

  /** Reads the expression of the column at a position among a result's names. */
  static SelectReferences ofColumn(List<Branch> branches, List<String> names, int position) {
    SelectReferences found = new SelectReferences();
    for (Branch branch : branches) {
      boolean keepsNames = branches.size() == 1 && branch.subqueries.isEmpty();
      for (List<Node> item : itemsAt(branch.items, names.size(), position)) {
        if (keepsNames && isStar(item) && item.stream().noneMatch(node -> node.is("("))) {
          String name = SqlText.lower(names.get(position));
          tablesOf(item, branch).forEach(table -> found.columns.add(new Reference(table, name)));
        } else {
          found.readItem(item, branch);
        }
      }
    }
    return found;
  }

  /** Reads every column of the subqueries in WITH and FROM. */
  static SelectReferences ofSubqueries(List<Branch> branches) {
    SelectReferences found = new SelectReferences();
    branches.forEach(branch -> found.read(branch.subqueries));
    return found;
  }

  Set<Reference> columns() {
    return columns;
  }

  /** Returns the names that may stand for a whole row, or for a function's result. */
  Set<String> rows() {
    return rows;
  }

  /** A star takes up any number of places, so only the items outside all stars can be counted. */
  private static List<List<Node>> itemsAt(List<List<Node>> items, int count, int position) {
    List<Boolean> stars = items.stream().map(SelectReferences::isStar).toList();
    int first = stars.indexOf(true);
    int last = stars.lastIndexOf(true);
    if (first < 0) {
      return items.size() == count ? List.of(items.get(position)) : items;
    }
    int fromEnd = position + items.size() - count;
    if (position < first || fromEnd > last) {
      return List.of(items.get(position < first ? position : fromEnd));
    }
    return items.subList(first, last + 1);
  }

  private static boolean isStar(List<Node> item) {
    return Node.at(item, item.size() - 1).is("*");
  }

  private static Set<String> tablesOf(List<Node> star, Branch branch) {
    return Node.at(star, star.size() - 2).is(".")
        ? Set.of(Node.at(star, star.size() - 3).name())
        : branch.from;
  }

  private void readItem(List<Node> item, Branch branch) {
    if (isStar(item)) {
      rows.addAll(tablesOf(item, branch));
      columns.add(new Reference("", "*"));
    }
    read(item);
  }

  private void read(List<Node> nodes) {
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      Node before = Node.at(nodes, i - 1);
      Node next = Node.at(nodes, i + 1);
      String qualifier = before.is(".") ? Node.at(nodes, i - 2).name() : "";
      if (isSubquery(node)) {
        for (Branch branch : branches(node.inside())) {
          branch.items.forEach(item -> readItem(item, branch));
          read(branch.subqueries);
        }
      } else if (node.is("*") && before.is(".")) {
        rows.add(qualifier);
        columns.add(new Reference(qualifier, "*"));
      } else if (node.name().isEmpty() || node.is("as") || before.is("as")) {
        read(node.inside());
      } else if (next.is("(")) {
        rows.add(node.name());
      } else if (before.is(".")) {
        columns.add(new Reference(qualifier, node.name()));
      } else if (!next.is(".")) {
        columns.add(new Reference("", node.name()));
        rows.add(node.name());
      }
    }
  }

  private static boolean isSubquery(Node node) {
    Node first = Node.at(node.inside(), 0);
    return STARTS.contains(first.text())
        || (first.is("values") && Node.at(node.inside(), 1).is("("))
        || (first.is("(")
            && node.inside().stream().anyMatch(each -> SET_OPERATIONS.contains(each.text())));
  }

  static List<Branch> branches(List<Node> nodes) {
    List<Branch> branches = new ArrayList<>(List.of(new Branch()));
    Clause clause = Clause.FROM;
    for (int i = 0; i < nodes.size(); i++) {
      Node node = nodes.get(i);
      Node before = Node.at(nodes, i - 1);
      Branch branch = branches.get(branches.size() - 1);
      boolean started = !branch.items.isEmpty();
      if (before.is(".") || before.is("as") || (before.is("distinct") && node.is("from"))) {
        // No clause starts here: t.from, AS from, IS DISTINCT FROM.
        add(nodes, i, clause, branch);
      } else if (SET_OPERATIONS.contains(node.text())) {
        branches.add(new Branch());
        clause = Clause.FROM;
      } else if (node.is("values") && !started && Node.at(nodes, i + 1).is("(")) {
        branch.subqueries.addAll(nodes.subList(i + 1, nodes.size()));
      } else if (node.is("select")) {
        if (started) { // after a set operation of another name
          branch = new Branch();
          branches.add(branch);
        }
        branch.items.add(new ArrayList<>());
        clause = Clause.LIST;
      } else if (node.is("from") || (node.is("table") && !started)) {
        if (!started) {
          branch.items.add(List.of(STAR));
        }
        clause = Clause.FROM;
      } else if (clause == Clause.FROM && AFTER_FROM.contains(node.text())) {
        clause = Clause.OTHER;
      } else {
        add(nodes, i, clause, branch);
      }
    }
    return branches;
  }

  private static void add(List<Node> nodes, int index, Clause clause, Branch branch) {
    Node node = nodes.get(index);
    if (clause == Clause.FROM) {
      addSource(nodes, index, branch);
    } else if (clause == Clause.LIST && node.is(",")) {
      branch.items.add(new ArrayList<>());
    } else if (clause == Clause.LIST) {
      branch.items.get(branch.items.size() - 1).add(node);
    }
  }

  private static void addSource(List<Node> nodes, int index, Branch branch) {
    Node node = nodes.get(index);
    Node before = Node.at(nodes, index - 1);
    if (isSubquery(node)) {
      branch.subqueries.add(node);
    } else if (node.is("(") && !before.name().isEmpty() && !NO_FUNCTIONS.contains(before.text())) {
      branch.subqueries.addAll(
          List.of(before, node)); // a call, or an alias that renames the columns
    } else if (!node.name().isEmpty()) {
      branch.from.add(node.name());
    } else {
      for (int i = 0; i < node.inside().size(); i++) {
        addSource(node.inside(), i, branch);
      }
    }
  }
}

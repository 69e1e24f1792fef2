package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The PL/pgSQL for one step. Rows are compared as text, since not every type has an equality, and
 * those that do may take different values for equal.
 */
final class StepSql {
  /** Types whose equality is sure to exist, and helps to find a row that has no key. */
  private static final Set<String> SEARCHABLE =
      Set.of("smallint", "integer", "bigint", "uuid", "text", "character varying");

  private final UndoPlan plan;
  private final Form form;
  private final Relation table;
  private final Operands operands;

  /**
   * Where a statement gets its values: constants, or the fields of a loop's record.
   *
   * @param from the text of the column at a position, in the row that is expected
   * @param constant whether these are constants, which take their column's type without a cast
   */
  record Operands(IntFunction<String> from, IntFunction<String> to, boolean constant) {}

  StepSql(UndoPlan plan, Form form, Operands operands) {
    this.plan = plan;
    this.form = form;
    this.table = plan.relation(form.table());
    this.operands = operands;
  }

  static String target(Relation table) {
    return (table.partitioned() ? "" : "ONLY ") + Quote.name(table.name());
  }

  static String image(List<Integer> positions, IntFunction<String> value) {
    return "format('%s', ROW(" + join(positions, ", ", value) + "))";
  }

  static List<Integer> all(Relation table) {
    return IntStream.range(0, table.columns().size()).boxed().toList();
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    plan.cascading(form).forEach(key -> guard(key, lines));
    List<Integer> written =
        all(table).stream().filter(i -> form.kind() == Kind.INSERT || isChanged(i)).toList();
    List<Integer> assigned = written.stream().filter(i -> !column(i).generated()).toList();
    switch (form.kind()) {
      case INSERT -> insert(assigned, lines);
      case UPDATE -> {
        lines.add("UPDATE " + target(table) + " t SET " + assignments(assigned));
        lines.add(where());
      }
      case DELETE -> {
        lines.add("DELETE FROM " + target(table) + " t");
        lines.add(where());
      }
      case TRUNCATE -> throw new IllegalArgumentException("A truncate has no row.");
    }
    // A column whose length or scale has shrunk, or a generated one, may come out differently.
    List<Integer> checked =
        seen().stream()
            .filter(
                i -> written.contains(i) || (form.kind() == Kind.UPDATE && column(i).generated()))
            .toList();
    if (checked.isEmpty()) {
      lines.add("RETURNING true INTO STRICT exact;");
    } else {
      lines.add(
          "RETURNING %s = %s INTO STRICT exact;"
              .formatted(stored(checked), image(checked, this::wanted)));
      lines.add("IF NOT exact THEN RAISE data_exception; END IF;");
    }
    return lines;
  }

  private void insert(List<Integer> assigned, List<String> lines) {
    String into = "INSERT INTO " + Quote.name(table.name()) + " AS t ";
    if (assigned.isEmpty()) {
      lines.add(into + "DEFAULT VALUES");
      return;
    }
    boolean overriding = table.columns().stream().anyMatch(Attribute::alwaysIdentity);
    lines.add(
        into
            + "("
            + join(assigned, ", ", this::name)
            + ")"
            + (overriding ? " OVERRIDING SYSTEM VALUE" : ""));
    lines.add("VALUES (" + join(assigned, ", ", i -> typed(i, wanted(i))) + ")");
  }

  private String assignments(List<Integer> assigned) {
    if (assigned.isEmpty()) { // only generated columns differ, so the check that follows will fail
      return name(all(table).stream().filter(this::isChanged).findFirst().orElseThrow())
          + " = DEFAULT";
    }
    return join(assigned, ", ", i -> name(i) + " = " + typed(i, wanted(i)));
  }

  private String where() {
    String same = stored(seen()) + " = " + image(seen(), operands.from);
    if (!table.key().isEmpty()) {
      return "WHERE " + equalities(table.key()) + " AND " + same;
    }
    // Of equal rows, any one will do.
    String narrowing =
        seen().stream()
            .filter(i -> SEARCHABLE.contains(column(i).baseType()))
            .limit(4)
            .map(i -> searchTerm(i) + " AND ")
            .collect(Collectors.joining());
    String search =
        "SELECT t.tableoid, t.ctid FROM %s t WHERE %s%s".formatted(target(table), narrowing, same);
    if (operands.constant) {
      return "WHERE (t.tableoid, t.ctid) = (" + search + " LIMIT 1)";
    }
    // In a loop, one scan has found most rows beforehand.
    return "WHERE (t.tableoid, t.ctid) = (SELECT r.rel, r.place WHERE r.place IS NOT NULL"
        + " UNION ALL %s LIMIT 1) AND %s".formatted(search, same);
  }

  private List<Integer> seen() {
    return all(table).stream().filter(i -> !form.unseen().contains(column(i).name())).toList();
  }

  private String stored(List<Integer> positions) {
    return positions.size() == table.columns().size()
        ? "format('%s', t.*)"
        : image(positions, i -> "t." + name(i));
  }

  private String searchTerm(int position) {
    String value = operands.from.apply(position);
    String operator = operands.constant && !value.equals("NULL") ? " = " : " IS NOT DISTINCT FROM ";
    return "t." + name(position) + operator + typed(position, value);
  }

  /** The row is locked first, so that no new row can come to refer to it after the check. */
  private void guard(ForeignKey key, List<String> lines) {
    String parent = target(table) + " t WHERE " + equalities(key.parentColumns());
    String refers =
        IntStream.range(0, key.childColumns().size())
            .mapToObj(
                i ->
                    " AND t.%s %s c.%s"
                        .formatted(
                            Quote.name(key.parentColumns().get(i)),
                            key.equalities().get(i),
                            Quote.name(key.childColumns().get(i))))
            .collect(Collectors.joining());
    boolean letsGoOfItself =
        key.child().equals(key.parent())
            && (form.kind() == Kind.DELETE || form.changesAny(key.childColumns()));
    lines.add("PERFORM FROM " + parent + " FOR UPDATE;");
    lines.add(
        "IF EXISTS (SELECT FROM %s c, %s%s%s)"
            .formatted(
                target(plan.relation(key.child())),
                parent,
                refers,
                letsGoOfItself ? " AND (c.tableoid, c.ctid) <> (t.tableoid, t.ctid)" : ""));
    lines.add(
        "THEN RAISE SQLSTATE '23000' USING MESSAGE = %s; END IF;"
            .formatted(Quote.literal("the row is now referenced by a row of " + key.child())));
  }

  private String equalities(List<String> columns) {
    List<Integer> positions =
        all(table).stream().filter(i -> columns.contains(column(i).name())).toList();
    return join(positions, " AND ", i -> "t." + name(i) + " = " + typed(i, operands.from.apply(i)));
  }

  /** Of an update's new row, only the changed columns are given. */
  private String wanted(int position) {
    return (form.kind() == Kind.INSERT || isChanged(position) ? operands.to : operands.from)
        .apply(position);
  }

  private String typed(int position, String text) {
    boolean builtIn =
        !column(position).type().contains(".") && !column(position).type().startsWith("reg");
    return operands.constant && builtIn ? text : text + "::" + column(position).type();
  }

  private boolean isChanged(int position) {
    return form.changed().contains(column(position).name());
  }

  private Attribute column(int position) {
    return table.columns().get(position);
  }

  private String name(int position) {
    return Quote.name(column(position).name());
  }

  private static String join(List<Integer> positions, String separator, IntFunction<String> text) {
    return positions.stream().map(text::apply).collect(Collectors.joining(separator));
  }
}

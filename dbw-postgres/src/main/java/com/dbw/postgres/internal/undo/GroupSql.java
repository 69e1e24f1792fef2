package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.Value;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Attribute;
import com.dbw.postgres.internal.undo.Schema.ForeignKey;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.Replay.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The SQL that makes a group's steps: one statement for all of a batch, with its guards.
 *
 * <p>The statement reads each step as a JSON array {@code s.j}: the row's name in messages, the
 * values of the row that is expected or inserted, and an update's new values. Rows are compared as
 * text, since not every type has an equality, and some take different values for equal.
 */
final class GroupSql {
  /** The temporary table for steps that must be made at once, and do not fit a batch. */
  static final String STAGED = "pg_temp.dbw_steps";

  private static final Template BLOCK = new Template("block.sql");
  private static final Template LARGE_OBJECT = new Template("large-object.sql");

  /** Types whose equality is sure to exist, and helps to find a row that has no key. */
  private static final Set<String> SEARCHABLE =
      Set.of("smallint", "integer", "bigint", "uuid", "text", "character varying");

  /**
   * A batch whose size the planner cannot tell, so that it looks each row up by its key. Otherwise
   * it may read much of the table for each batch.
   */
  private static final String ROWS_TAKEN_FOR_FEW =
      "s (j) AS (SELECT * FROM unnest(ARRAY(SELECT steps->n FROM generate_series(made, made + size - 1) n)))";

  /** Likewise, for steps that are a statement's parameter. */
  private static final String ROWS_OF_PARAMETER =
      "s (j) AS MATERIALIZED (SELECT * FROM unnest(ARRAY(SELECT jsonb_array_elements(?::jsonb))))";

  private static final String INTO = " INTO matched, exact FROM done;";
  private static final int MOST_SEARCHED = 4;

  /** What the application's own functions raise may quote a value. */
  private static final String WHEN_MASKED =
      "WHEN SQLSTATE LIKE 'P0%' THEN 'a function of the database refuses the row, in words that"
          + " could show a masked value'\n    ";

  private final UndoPlan plan;
  private final StepGroup group;
  private final Relation table;
  private final List<Integer> changed;

  /** The columns that are compared: all but generated ones whose values are not known. */
  private final List<Integer> compared;

  /** The WITH query {@code s}, which gives {@code size} steps after the first {@code made}. */
  private final String rows;

  GroupSql(UndoPlan plan, StepGroup group) {
    this.plan = plan;
    this.group = group;
    this.table = group.table();
    this.changed = group.changed();
    this.compared = all().filter(i -> !column(i).generated() || !group.mayBeUnknown(i)).toList();
    this.rows =
        isStaged()
            ? "s AS (SELECT j FROM " + STAGED + " WHERE n > made AND n <= made + size)"
            : "s (j) AS MATERIALIZED (SELECT steps->n FROM generate_series(made, made + size - 1) n)";
  }

  static String target(Relation table) {
    return (table.partitioned() ? "" : "ONLY ") + Quote.name(table.name());
  }

  /** Without a key, each statement scans the table. So one statement makes all steps, if it can. */
  boolean isStaged() {
    return table.key().isEmpty()
        && group.kind() != Kind.INSERT
        && !group.isOneBatch()
        && table.canStage();
  }

  /** Returns what a step's JSON array holds after the row's name. */
  List<Value> values(Step step) {
    Row to = step.to();
    List<Value> values = new ArrayList<>(StepGroup.firstRow(step).values());
    for (int i : changed) {
      values.add(step.changes(i) ? Objects.requireNonNull(to).get(i) : Value.Absent.UNNEEDED);
    }
    return values;
  }

  /** Returns the DO statement for the steps in a JSON constant, or else in {@link #STAGED}. */
  String block(@Nullable String steps, int count) {
    return BLOCK.fill(
        Map.of(
            "steps",
            Objects.requireNonNullElse(steps, "NULL"),
            "count",
            Integer.toString(count),
            "statements",
            statements(),
            "rows",
            rows,
            "masked",
            plan.touchesMasked() ? WHEN_MASKED : ""));
  }

  /**
   * Tells whether {@link #childQueries} and {@link #writeQuery} have all the guards that it needs.
   */
  boolean canBePrepared() {
    return group.isOneBatch() && largeObjectColumns().findAny().isEmpty();
  }

  /**
   * Returns queries that take the steps as a JSON parameter. Each gives true if a child row stands
   * in the way.
   */
  List<String> childQueries() {
    return plan.cascading(group).stream()
        .flatMap(
            key ->
                Stream.of(
                    "SELECT count(*) < 0 " + lockedParents(key, ROWS_OF_PARAMETER),
                    hasChildren(key, ROWS_OF_PARAMETER)))
        .toList();
  }

  /**
   * Likewise, the query that writes. It gives the number of rows, and whether all came out exact.
   */
  String writeQuery() {
    return write(ROWS_OF_PARAMETER) + " FROM done";
  }

  private String statements() {
    StringBuilder text = new StringBuilder();
    largeObjectColumns().forEach(i -> text.append(largeObjectGuard(i)));
    plan.cascading(group).forEach(key -> text.append(cascadeGuard(key)));
    boolean findsByKey = group.kind() != Kind.INSERT && !table.key().isEmpty();
    return text + write(findsByKey ? ROWS_TAKEN_FOR_FEW : rows) + INTO;
  }

  private Stream<Integer> largeObjectColumns() {
    return all().filter(i -> group.kind() != Kind.DELETE && column(i).largeObjects() != null);
  }

  private String write(String steps) {
    return group.kind() == Kind.INSERT ? insert(steps) : updateOrDelete(steps);
  }

  private String insert(String steps) {
    List<Integer> assigned = all().filter(i -> !column(i).generated()).toList();
    boolean overriding = table.columns().stream().anyMatch(Attribute::alwaysIdentity);
    // A column whose length or scale has shrunk, or a generated one, may come out differently.
    return """
          WITH %s,
          done (image) AS (INSERT INTO %s AS t %s%s
            SELECT %s FROM s
            RETURNING %s)
          SELECT count(*), NOT EXISTS (SELECT %s FROM s EXCEPT TABLE done)\
        """
        .formatted(
            steps,
            Quote.name(table.name()),
            assigned.isEmpty() ? "" : "(" + join(assigned, ", ", this::name) + ")",
            overriding ? " OVERRIDING SYSTEM VALUE" : "",
            join(assigned, ", ", i -> typed(i, given(i))),
            stored("t", compared),
            image(compared, this::given));
  }

  private String updateOrDelete(String steps) {
    boolean hasKey = !table.key().isEmpty();
    String source = hasKey ? "s" : "placed s";
    List<Integer> checked =
        compared.stream().filter(i -> changed.contains(i) || column(i).generated()).toList();
    // IS TRUE keeps the server from joining by the text, which it would make of every row.
    return """
          WITH %s,%s
          done (same) AS (%s
            WHERE %s
              AND (%s = %s) IS TRUE
            RETURNING %s)
          SELECT count(*), bool_and(done.same)\
        """
        .formatted(
            steps,
            hasKey ? "" : places(),
            group.kind() == Kind.DELETE
                ? "DELETE FROM %s t USING %s".formatted(target(table), source)
                : "UPDATE %s t SET %s FROM %s".formatted(target(table), assignments(), source),
            hasKey
                ? equalities(table.key())
                : "s.j IS NOT NULL AND t.tableoid = s.rel AND t.ctid = s.place",
            stored("t", compared),
            image(compared, this::given),
            group.kind() == Kind.DELETE
                ? "true"
                : stored("t", checked) + " = " + image(checked, this::wanted));
  }

  /**
   * Pairs the n-th step that expects a row with the n-th such row: of equal rows, any will do. The
   * join is a full one since the server never makes that by a nested loop.
   */
  private String places() {
    List<Integer> searched =
        compared.stream()
            .filter(i -> group.alwaysHas(i) && SEARCHABLE.contains(column(i).baseType()))
            .limit(MOST_SEARCHED)
            .toList();
    String narrowing =
        searched.isEmpty()
            ? ""
            : "\n    WHERE (%s) IN (SELECT %s FROM s)"
                .formatted(
                    join(searched, ", ", i -> "t." + name(i)),
                    join(searched, ", ", i -> typed(i, given(i))));
    return """

          expected (j, image) AS MATERIALIZED (SELECT s.j, %s FROM s),
          present (rel, place, image) AS MATERIALIZED (SELECT t.tableoid, t.ctid, %s FROM %s t%s),
          placed AS MATERIALIZED (SELECT e.j, p.rel, p.place
            FROM (SELECT *, row_number() OVER (PARTITION BY image COLLATE "C") nth FROM expected) e
            FULL JOIN (SELECT *, row_number() OVER (PARTITION BY image COLLATE "C") nth FROM present
              WHERE image IN (SELECT image FROM expected)) p USING (image, nth)),\
        """
        .formatted(image(compared, this::given), stored("t", compared), target(table), narrowing);
  }

  private String assignments() {
    List<Integer> assigned = changed.stream().filter(i -> !column(i).generated()).toList();
    if (assigned.isEmpty()) { // only generated columns differ, so the check that follows will fail
      return name(changed.get(0)) + " = DEFAULT";
    }
    return join(
        assigned, ", ", i -> name(i) + " = " + ifChanged(i, typed(i, assigned(i)), "t." + name(i)));
  }

  /**
   * Refuses a row that others still refer to, since the key would silently delete or change them.
   * The rows are locked first, so that no child can arrive between the check and the statement.
   */
  private String cascadeGuard(ForeignKey key) {
    return """
          PERFORM %s;
          IF (%s)
          THEN RAISE SQLSTATE '23000' USING MESSAGE = %s; END IF;
        """
        .formatted(
            lockedParents(key, rows),
            hasChildren(key, rows),
            Quote.literal("the row is now referenced by a row of " + key.child()));
  }

  private String lockedParents(ForeignKey key, String steps) {
    return "FROM (WITH %s\n    SELECT FROM %s t, s WHERE %s FOR UPDATE OF t) locked"
        .formatted(steps, target(table), losing(key));
  }

  private String hasChildren(ForeignKey key, String steps) {
    StringJoiner refers = new StringJoiner(" AND ");
    for (int i = 0; i < key.childColumns().size(); i++) {
      refers.add(key.refers(i, "t." + Quote.name(key.parentColumns().get(i)), "c"));
    }
    boolean childrenMayGoToo = key.child().equals(key.parent()) && group.kind() == Kind.DELETE;
    return "WITH %s SELECT count(*) > 0 FROM (\n    SELECT %s FROM %s c, %s t, s WHERE %s AND %s%s) children"
        .formatted(
            steps,
            childrenMayGoToo ? stored("c", compared) : "1",
            target(plan.relation(key.child())),
            target(table),
            losing(key),
            refers,
            childrenMayGoToo
                ? "\n    EXCEPT ALL SELECT " + image(compared, this::given) + " FROM s"
                : "");
  }

  /** Returns the condition for the rows that lose the values to which a key refers. */
  private String losing(ForeignKey key) {
    String losing = equalities(key.parentColumns());
    if (group.kind() == Kind.UPDATE) {
      List<Integer> moved =
          group.positions(key.parentColumns()).stream().filter(changed::contains).toList();
      losing += " AND (" + join(moved, " OR ", this::isChanged) + ")";
    }
    return losing;
  }

  /** Refuses a row whose large object is gone, or is not as it was before the changes. */
  private String largeObjectGuard(int position) {
    String first = plan.replay().firstTransaction();
    boolean canTellAge = plan.replay().isUndo() && first.matches("\\d{1,18}");
    return LARGE_OBJECT.fill(
        Map.of(
            "rows", rows,
            "value", wanted(position),
            "declared", Boolean.toString("lo".equals(column(position).largeObjects())),
            "table", target(table),
            "column", name(position),
            "name", Quote.literal(column(position).name()),
            // A row's xmin is the low 32 bits of its transaction's id.
            "since",
                Quote.literal(canTellAge ? "" + (Long.parseLong(first) & 0xFFFFFFFFL) : null)));
  }

  private String equalities(List<String> columns) {
    return join(
        group.positions(columns), " AND ", i -> "t." + name(i) + " = " + typed(i, given(i)));
  }

  /** Returns the text of some columns of a table's row. */
  private String stored(String alias, List<Integer> positions) {
    return positions.size() == table.columns().size()
            && positions.stream().noneMatch(group::mayBeUnknown)
        ? "format('%s', " + alias + ".*)"
        : image(positions, i -> alias + "." + name(i));
  }

  /** Returns the text of a row of values. Where a step does not know one, both sides have NULL. */
  private String image(List<Integer> positions, IntFunction<String> value) {
    IntFunction<String> known =
        i ->
            group.mayBeUnknown(i)
                ? "CASE WHEN s.j->%d <> 'false' THEN %s END".formatted(1 + i, value.apply(i))
                : value.apply(i);
    return "format('%s', ROW(" + join(positions, ", ", known) + "))";
  }

  /** Returns a column's text in the row that is expected, or inserted. */
  private String given(int position) {
    return "s.j->>" + (1 + position);
  }

  /** Returns a column's text in the row that is to be. */
  private String wanted(int position) {
    return changed.contains(position)
        ? ifChanged(position, assigned(position), given(position))
        : given(position);
  }

  private String assigned(int position) {
    return "s.j->>" + placeOfAssigned(position);
  }

  private String ifChanged(int position, String then, String otherwise) {
    return group.mayKeep(position)
        ? "CASE WHEN %s THEN %s ELSE %s END".formatted(isChanged(position), then, otherwise)
        : then;
  }

  private String isChanged(int position) {
    return "s.j->" + placeOfAssigned(position) + " <> 'false'";
  }

  private int placeOfAssigned(int position) {
    return 1 + table.columns().size() + changed.indexOf(position);
  }

  private String typed(int position, String text) {
    return "(" + text + ")::" + column(position).type();
  }

  private Stream<Integer> all() {
    return IntStream.range(0, table.columns().size()).boxed();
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

package com.dbw.postgres.internal.undo;

import com.dbw.Operation.Kind;
import com.dbw.Row;
import com.dbw.TableName;
import com.dbw.Value;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.postgres.internal.undo.StepSql.Operands;
import com.dbw.spi.Replay.Step;
import com.dbw.spi.Resources;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Steps in one DO statement. A few are written out, to be read. Many become a loop over their
 * values, in which each form of statement is planned once.
 */
final class Block {
  private static final int MOST_WRITTEN_OUT = 100;
  private static final int MOST_STEPS = 10_000;
  private static final int MOST_FORMS = 200;
  private static final int MOST_CHARACTERS = 4 << 20;
  private static final String FRAME = Resources.text(Block.class, "block.sql");

  /** What the application's own functions raise may quote a value. */
  private static final String GUARDED_WORDS =
      "CASE WHEN SQLSTATE LIKE 'P0%' THEN 'a function of the database refuses the row, in words"
          + " that could show a masked value' ELSE SQLERRM END";

  private static final Operands FIELDS =
      new Operands(i -> "r.old[" + (i + 1) + "]", i -> "r.new[" + (i + 1) + "]", false);

  private final UndoPlan plan;
  private final List<Step> steps = new ArrayList<>();
  private final List<Form> formOfStep = new ArrayList<>();
  private final Map<Form, Integer> forms = new LinkedHashMap<>();
  private final Map<TableName, Integer> searched = new LinkedHashMap<>();
  private final Set<Row> keylessWritten = new HashSet<>();
  private long characters;

  Block(UndoPlan plan) {
    this.plan = plan;
  }

  int size() {
    return steps.size();
  }

  /** Tells whether a step had better start a new block. */
  boolean isFullFor(Step step) {
    return steps.size() >= MOST_STEPS
        || forms.size() >= MOST_FORMS
        || characters >= MOST_CHARACTERS
        // A row that this block writes is not among those that its first scan finds.
        || (steps.size() > MOST_WRITTEN_OUT && keylessWritten.contains(step.from()));
  }

  void add(Step step, Form form) {
    steps.add(step);
    formOfStep.add(form);
    forms.putIfAbsent(form, forms.size() + 1);
    characters += length(step.from()) + length(step.to());
    if (plan.relation(form.table()).key().isEmpty()) {
      if (step.from() != null) {
        searched.putIfAbsent(form.table(), searched.size() + 1);
      }
      if (step.to() != null) {
        keylessWritten.add(step.to());
      }
    }
  }

  String sql() {
    return FRAME
        .replace("${words}", plan.touchesMasked() ? GUARDED_WORDS : "SQLERRM")
        .replace("${steps}", steps.size() <= MOST_WRITTEN_OUT ? writtenOut() : loop());
  }

  private String writtenOut() {
    StringJoiner text = new StringJoiner("\n\n");
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Operands constants =
          new Operands(at -> literal(step.from(), at), at -> literal(step.to(), at), true);
      text.add(
          "  step := %s;\n  %s"
              .formatted(
                  label(step),
                  String.join("\n  ", new StepSql(plan, formOfStep.get(i), constants).lines())));
    }
    return text.toString();
  }

  private String loop() {
    StringJoiner rows = new StringJoiner(",\n      ");
    for (int i = 0; i < steps.size(); i++) {
      Step step = steps.get(i);
      Form form = formOfStep.get(i);
      String cast = i == 0 ? "::text[]" : "";
      rows.add(
          "("
              + i
              + ", "
              + forms.get(form)
              + ", "
              + searched.getOrDefault(form.table(), 0)
              + ", "
              + label(step)
              + ", "
              + array(step.from(), at -> true)
              + cast
              + ", "
              + array(step.to(), at -> form.kind() == Kind.INSERT || step.changes(at))
              + cast
              + ")");
    }
    StringBuilder cases = new StringBuilder();
    forms.forEach(
        (form, number) ->
            cases.append(
                "    WHEN %d THEN\n      %s\n"
                    .formatted(
                        number, String.join("\n      ", new StepSql(plan, form, FIELDS).lines()))));
    return """
          FOR r IN
            WITH steps (n, form, keyless, label, old, new) AS (VALUES
              %s)
            %s ORDER BY n
          LOOP
            step := r.label;
            CASE r.form
        %s    END CASE;
          END LOOP;\
        """
        .formatted(rows, searched.isEmpty() ? "SELECT * FROM steps" : withPlaces(), cases);
  }

  /** Pairs the n-th step that expects a row with the n-th such row, in one scan of each table. */
  private String withPlaces() {
    StringJoiner images = new StringJoiner(" ");
    StringJoiner scans = new StringJoiner("\n      UNION ALL ");
    searched.forEach(
        (name, number) -> {
          Relation table = plan.relation(name);
          images.add(
              "WHEN %d THEN %s"
                  .formatted(
                      number, StepSql.image(StepSql.all(table), at -> "old[" + (at + 1) + "]")));
          scans.add(
              "SELECT %d, t.tableoid, t.ctid, format('%%s', t.*) FROM %s t"
                  .formatted(number, StepSql.target(table)));
        });
    return """
        , wanted AS (SELECT *, CASE WHEN old IS NOT NULL THEN CASE keyless %s END END AS image FROM steps)
            , present (keyless, rel, place, image) AS (%s)
            SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY keyless, image COLLATE "C" ORDER BY n) AS nth FROM wanted) w
            LEFT JOIN (SELECT *, row_number() OVER (PARTITION BY keyless, image COLLATE "C") AS nth
                       FROM present WHERE image IN (SELECT image FROM wanted)) p USING (keyless, image, nth)\
        """
        .formatted(images, scans);
  }

  private String label(Step step) {
    return Quote.literal(plan.replay().describe(step));
  }

  private static String literal(@Nullable Row row, int position) {
    Value value = Objects.requireNonNull(row).get(position);
    return Quote.literal(value instanceof Value.Text known ? known.text() : null);
  }

  private static String array(@Nullable Row row, IntPredicate needed) {
    return row == null ? "NULL" : array(row.values(), needed);
  }

  /** Returns a constant for a text array, with NULL for the values that are not needed. */
  static String array(List<Value> values, IntPredicate needed) {
    StringJoiner array = new StringJoiner(",", "{", "}");
    for (int i = 0; i < values.size(); i++) {
      Value value = values.get(i);
      array.add(
          value.isNull() || value.isUnknown() || !needed.test(i)
              ? "NULL"
              : '"' + value.asString().replace("\\", "\\\\").replace("\"", "\\\"") + '"');
    }
    return Quote.literal(array.toString());
  }

  private static long length(@Nullable Row row) {
    long length = 0;
    for (Value value : row == null ? List.<Value>of() : row.values()) {
      length += value.toString().length() + 3;
    }
    return length;
  }
}

package com.dbw.postgres.internal.undo;

import com.dbw.postgres.internal.sql.Quote;
import com.dbw.spi.UndoContext;
import com.dbw.spi.UndoContext.Checkpoint;
import com.dbw.spi.UndoContext.ResetScope;
import com.dbw.spi.UndoLog.SequenceValue;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL for an {@link UndoContext}: a reset's locks, sequences, and entries in the undo log. */
record ContextSql(UndoContext context) {
  /** The SQLSTATE of a reset that finds the database changed since it was read. */
  static final String OVERTAKEN = "DBW02";

  private static final Template LOCK = new Template("lock-out-writers.sql");
  private static final Template SEQUENCES = new Template("sequences.sql");

  /** Returns the statement that moves the sequences and, for a reset, locks the tables. */
  String prepare() {
    ResetScope reset = context.reset();
    String values =
        Stream.concat(
                values(context.atLeast(), false),
                values(reset == null ? List.of() : reset.sequences(), true))
            .collect(Collectors.joining(",\n      "));
    String sequences = values.isEmpty() ? "" : SEQUENCES.fill(Map.of("sequences", values));
    if (reset == null) {
      return sequences.isEmpty() ? "" : block(sequences);
    }
    String tables = reset.tables().stream().map(Quote::regclass).collect(Collectors.joining(", "));
    return LOCK.fill(Map.of("tables", tables, "sequences", sequences));
  }

  /** Returns the statement that raises {@link #OVERTAKEN}. It must follow the locks. */
  String requireUnchanged() {
    Checkpoint read = Objects.requireNonNull(context.checkpoint());
    return block(
        "IF dbw.has_changed_since(%s, %d) THEN RAISE SQLSTATE '%s'; END IF;"
            .formatted(Quote.literal(read.version()), read.no(), OVERTAKEN));
  }

  /**
   * Returns the statement that writes to the undo log. A printed script may be run where dbw is not
   * installed, or by a role that is not dbw's, and then goes without.
   */
  String store(String firstTransaction) {
    StringBuilder calls = new StringBuilder();
    if (!context.takenBack().isEmpty()) {
      calls.append(
          "  PERFORM dbw.store_undo(%s, '{%s}');\n"
              .formatted(
                  Quote.literal(firstTransaction),
                  context.takenBack().stream()
                      .map(range -> range.first() + "," + range.last())
                      .collect(Collectors.joining(","))));
    }
    Checkpoint point = context.checkpoint();
    if (point != null) {
      calls.append(
          "  PERFORM dbw.store_checkpoint(%s, '%s', %s, %d, '%s', %s, %b);\n"
              .formatted(
                  Quote.literal(point.mark()),
                  point.markedAt(),
                  Quote.literal(point.scope()),
                  point.no(),
                  point.at(),
                  Quote.literal(point.version()),
                  context.reset() != null));
    }
    return calls.isEmpty()
        ? ""
        : block(
            """
            -- Tells dbw what is undone, if it is there.
            %sEXCEPTION WHEN invalid_schema_name OR undefined_function OR undefined_table OR insufficient_privilege THEN NULL;\
            """
                .formatted(calls));
  }

  private static Stream<String> values(List<SequenceValue> sequences, boolean mayGoBack) {
    return sequences.stream()
        .map(
            each ->
                "(%s, '%d'::bigint, %b, %b)"
                    .formatted(
                        Quote.regclassName(each.name()), each.value(), each.isCalled(), mayGoBack));
  }

  private static String block(String statements) {
    return "DO %1$s BEGIN %2$s END %1$s;\n".formatted(Quote.BODY, statements.strip());
  }
}

package com.dbw.oracle;

import static com.dbw.spi.portable.RowReplayer.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.spi.portable.Layouts;
import java.util.Locale;
import java.util.StringJoiner;

/** The PL/SQL of a table's trigger. */
final class TriggerSource {
  static final String PREFIX = "DBW$";

  /** Finds a trigger that has come back from the recycle bin under another name. */
  static final String MARKER = "Made by dbw, and removed by dbw -p.";

  /** Starts the comment that holds the table's DATA_OBJECT_ID when the trigger was created. */
  static final String SEGMENT = "-- dbw segment ";

  private static final int MOST_BYTES = 32_000;

  /** Created disabled: a trigger that does not compile is still created, and fails every write. */
  private static final String TEMPLATE =
      """
      CREATE TRIGGER %s
      AFTER INSERT OR UPDATE OR DELETE ON %s
      FOR EACH ROW DISABLE
      DECLARE
        -- %s
        o dbw_capture.row_image;
        n dbw_capture.row_image;
        op VARCHAR2(1) := 'U';
      BEGIN
        IF INSERTING THEN
          op := 'I';
        ELSIF DELETING THEN
          op := 'D';
        END IF;
        BEGIN
          IF op <> 'I' THEN
      %s
          END IF;
          IF op <> 'D' THEN
      %s
          END IF;
        EXCEPTION
          WHEN OTHERS THEN
            -- The application's statement goes on, and the values show as not known.
            dbw_capture.forget(o);
            dbw_capture.forget(n);
        END;
        dbw_capture.log_change('%s', op, o, n);
      END;""";

  private TriggerSource() {}

  /** Within 30 bytes, which is the limit when COMPATIBLE is below 12.2. */
  static String name(Table table) {
    return PREFIX + Layouts.id(table).toUpperCase(Locale.ROOT);
  }

  /** A cautious trigger leaves the values of {@link OracleType#isDoubtful} types unknown. */
  static String of(Table table, boolean cautious) {
    return TEMPLATE.formatted(
        name(table),
        quote(table.name()),
        MARKER,
        calls(table, "o", ":OLD.", cautious),
        calls(table, "n", ":NEW.", cautious),
        Layouts.id(table));
  }

  static String withSegment(String source, long segment) {
    return source.replace(MARKER, MARKER + "\n  " + SEGMENT + segment + ".");
  }

  static boolean fits(Table table) {
    return of(table, false).getBytes(UTF_8).length <= MOST_BYTES;
  }

  private static String calls(Table table, String image, String row, boolean cautious) {
    StringJoiner calls = new StringJoiner("\n");
    for (Column column : table.columns()) {
      OracleType type = OracleType.of(column.type());
      OracleType used = cautious && type.isDoubtful() ? OracleType.OTHER : type;
      calls.add("      " + used.call(image, row + quote(column.name())));
    }
    return calls.toString();
  }
}

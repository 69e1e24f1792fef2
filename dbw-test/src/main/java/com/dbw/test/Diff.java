package com.dbw.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.Changes;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.render.Style;
import com.dbw.render.TerminalText;
import com.dbw.render.TextFormat;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;

/** Changes as a failure shows them: in the text format of the CLI, schema changes first. */
final class Diff {
  private static final int MOST_SHOWN = 100;

  private Diff() {}

  static String of(Changes changes) {
    StringBuilder text = new StringBuilder();
    List<Operation> operations = changes.operations();
    List<Notice> schemaChanges = changes.schemaChanges();
    if (operations.isEmpty() && schemaChanges.isEmpty()) {
      text.append("No changes were captured.\n");
    } else {
      text.append("The changes were (").append(TerminalText.escape(changes.toString()));
      text.append("):\n")
          .append(
              draw(schemaChanges, operations.subList(0, Math.min(MOST_SHOWN, operations.size()))));
    }
    if (operations.size() > MOST_SHOWN) {
      text.append("... and ").append(operations.size() - MOST_SHOWN).append(" more.\n");
    }
    changes.notices().stream()
        .filter(notice -> notice.kind() != Notice.Kind.SCHEMA)
        .forEach(n -> text.append(TerminalText.escape(n.message())).append('\n'));
    return text.toString();
  }

  /** Wraps a diff to be suppressed by a failure, since every test runner prints those. */
  static Throwable asException(String diff) {
    return new DatabaseChanges(diff);
  }

  static boolean isShownBy(Throwable failure) {
    return failure instanceof ChangesAssert.Failure
        || Arrays.stream(failure.getSuppressed()).anyMatch(DatabaseChanges.class::isInstance);
  }

  private static String draw(List<Notice> schemaChanges, List<Operation> operations) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Style style =
        new Style(30, 120, Duration.ofDays(1), true, false, false, false, ZoneId.systemDefault());
    TextFormat format = new TextFormat(bytes, style);
    schemaChanges.forEach(format::notice);
    for (int i = 0; i < operations.size(); i++) {
      if (i > 0 && !operations.get(i).transaction().equals(operations.get(i - 1).transaction())) {
        format.endTransaction();
      }
      format.operation(operations.get(i));
    }
    format.finish();
    return bytes.toString(UTF_8);
  }

  private static final class DatabaseChanges extends RuntimeException {
    private static final long serialVersionUID = 1L;

    DatabaseChanges(String diff) {
      super(diff, null, false, false);
    }
  }
}

package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Table;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.internal.text.Words;
import com.dbw.render.RowsFormat;
import com.dbw.render.Style;
import java.util.List;

/** {@code dbw show}: a table's rows as they were. It changes nothing. */
final class ShowCommand implements Command {
  private static final int COLUMN_WIDTH = 40;
  private static final Flag AT =
      Flag.of("at", "NO|MARK|TIME", "Just after an operation, or at a mark or time");
  private static final Flag ROW =
      Flag.of("row", "COLUMN=VALUE", "Only rows that had this value then");
  private static final Flag FORMAT = Flag.of("format", "text|json|csv", "The output; default text");
  private static final Flag WIDTH =
      new Flag("w", "max-column-width", "N", "Where a value is cut; default " + COLUMN_WIDTH);

  private enum Format {
    TEXT,
    JSON,
    CSV
  }

  @Override
  public String name() {
    return "show";
  }

  @Override
  public String operands() {
    return "TARGET TABLE --at NO|MARK|TIME";
  }

  @Override
  public String summary() {
    return "Shows a table's rows as they were.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(AT, ROW, Flag.GREP, Flag.IGNORE, Flag.MASK, FORMAT, WIDTH, Flag.COLOR));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw show -c shop.yml film --at 14:30 --row id=1    one row at half past two",
        "dbw show -c shop.yml film --at before-import --format csv > film.csv");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<String> operands = arguments.operands();
    String table = operands.isEmpty() ? "" : operands.get(operands.size() - 1);
    if (table.isEmpty() || Targets.isTarget(table) || table.matches("(?s).*[@=].*")) {
      throw new UsageException(
          "Name the table after the target, as in: dbw show -c shop.yml film --at 14:30");
    }
    Point point =
        Selections.point(
            AT,
            arguments
                .value(AT)
                .orElseThrow(
                    () ->
                        new UsageException(
                            "Say when with --at: a number, a mark, or a time such as 14:30.")));
    RowsFormat format = format(arguments, console);
    Targets targets = new Targets(arguments, operands.subList(0, operands.size() - 1), console);
    try (Session session = targets.connect(Views.of(arguments))) {
      if (session.targetCount() > 1) {
        throw new UsageException("A table is in one database. Give one target.");
      }
      session.plan(Selection.all());
      if (RecordingHint.isNotRecording(session)) {
        throw new DbwException(
            "Cannot show %s as it was then, since dbw has not been recording up to now. %s"
                .formatted(table, new RecordingHint(targets, arguments).remedies()));
      }
      Timeline timeline = session.timelines().get(0);
      Timeline.RowVisitor rows =
          (then, now) -> {
            format.row(then);
            return true;
          };
      Table shown =
          ReadingProgress.during(console, session, () -> timeline.rowsAt(table, point, rows));
      format.finish(shown);
      tellOfHeirs(timeline.tables(TableList.of(List.of(table), "show")), shown.name(), console);
    }
    return Dbw.DONE;
  }

  /** SQL and -t count inheriting tables in, so their absence would pass for missing rows. */
  private static void tellOfHeirs(Timeline named, TableName shown, Console console) {
    List<TableName> heirs =
        named.tableNames().stream().filter(name -> !name.equals(shown)).toList();
    if (!heirs.isEmpty()) {
      console.tell(
          "These are only the rows of %s itself. Show each table that inherits from it by its own name: %s."
              .formatted(shown, Words.abridged(heirs)));
    }
  }

  private static RowsFormat format(Arguments arguments, Console console) {
    Style style = Display.unwrapped(arguments, arguments.number(WIDTH, 1, COLUMN_WIDTH), false);
    return switch (arguments.choice(FORMAT, Format.class).orElse(Format.TEXT)) {
      case TEXT -> RowsFormat.text(console.out(), style);
      case JSON -> RowsFormat.json(console.out());
      case CSV -> RowsFormat.csv(console.out(), Screen.outIsTerminal());
    };
  }
}

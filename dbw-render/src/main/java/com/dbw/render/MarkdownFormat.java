package com.dbw.render;

import static java.util.stream.Collectors.joining;

import com.dbw.Column;
import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Row;
import com.dbw.Transaction;
import com.dbw.Value;
import com.dbw.internal.text.Words;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A report for a pull request, in UTF-8, written when its feed ends. All of the database's text is
 * inside code, where GitHub makes no link, mention, image or emoji of it. A failing stream gives an
 * {@link UncheckedIOException}.
 */
public final class MarkdownFormat extends ForwardingOutput {
  private static final Report.Limits LIMITS = new Report.Limits(20, 2000, 50_000_000);

  /** GitHub refuses a comment of more than 65,536 characters. */
  private static final int MOST_CHARS = 60_000;

  private static final int MOST_TABLES = 100;
  private static final int VALUE_WIDTH = 200;
  private static final int STATEMENT_WIDTH = 1000;

  /**
   * Makes the format.
   *
   * @param whole whether every row and value is shown whole, however long the report gets
   */
  public MarkdownFormat(OutputStream stream, boolean whole) {
    super(
        new Report(
            whole ? Report.Limits.NONE : LIMITS,
            report -> new Document(new LineBuffer(stream), report, whole).write()));
  }

  private static final class Document {
    private final LineBuffer out;
    private final Report report;
    private final boolean whole;
    private final int width;
    private final StringBuilder text = new StringBuilder();
    private long shown;

    Document(LineBuffer out, Report report, boolean whole) {
      this.out = out;
      this.report = report;
      this.whole = whole;
      this.width = whole ? Integer.MAX_VALUE / 2 : VALUE_WIDTH;
    }

    void write() {
      List<String> databases = report.databases();
      paragraph("## Database changes" + (databases.isEmpty() ? "" : " in " + codes(databases)));
      paragraph(report.totals());
      if (!report.gaps().isEmpty()) {
        paragraph("**Changes are, or may be, missing:**");
        paragraph(report.gaps().stream().map(gap -> "- " + code(gap)).collect(joining("\n")));
      }
      counts();
      if (!report.masked().isEmpty()) {
        paragraph(
            "Masked by a setting, or because the name suggests a secret: %s."
                .formatted(codes(report.masked())));
      }
      boolean complete = report.entries().stream().allMatch(this::entry);
      if (!complete || shown < report.summary().total()) {
        paragraph(
            "**This report is shortened.** It shows %d of %s. `--no-fold` shows everything."
                .formatted(shown, report.summary().describe()));
      }
      out.append(text.toString(), 0, text.length() - 1);
      out.flush();
    }

    private void counts() {
      var counts = report.summary().counts();
      if (counts.isEmpty()) {
        return;
      }
      text.append("| Table | Inserts | Updates | Deletes | Truncates |\n|---|--:|--:|--:|--:|\n");
      counts.entrySet().stream()
          .limit(whole ? Long.MAX_VALUE : MOST_TABLES)
          .forEach(table -> countsOf(Labels.of(table.getKey()), table.getValue()));
      if (!whole && counts.size() > MOST_TABLES) {
        text.append("| And %d more | | | | |\n".formatted(counts.size() - MOST_TABLES));
      }
      text.append('\n');
    }

    private void countsOf(String table, Map<Operation.Kind, Long> counts) {
      text.append("| ").append(code(table)).append(" |");
      for (Operation.Kind kind : Operation.Kind.values()) {
        text.append(counts.containsKey(kind) ? " " + counts.get(kind) + " |" : " |");
      }
      text.append('\n');
    }

    /** Returns whether there was room for all of it. */
    private boolean entry(Report.Entry entry) {
      if (entry instanceof Report.Section section) {
        return section(section);
      }
      Notice notice = ((Report.Remark) entry).notice();
      String caption =
          switch (notice.kind()) {
            case GAP -> "Gap";
            case SCHEMA -> "Schema change";
            case WATCH, STATUS -> "Note";
          };
      return addIfRoom("> **%s:** %s\n\n".formatted(caption, code(Labels.of(notice))));
    }

    private boolean section(Report.Section section) {
      String heading = heading(section.kept().get(0));
      String statement = null;
      int count = 0;
      for (Operation operation : section.kept()) {
        // No line of the block starts with a backtick, so no value can end it.
        StringBuilder lines = new StringBuilder(count == 0 ? heading + "```diff\n" : "");
        String query = operation.query();
        if (query != null && !query.equals(statement)) {
          String oneLine = query.strip().replaceAll("\\s+", " ");
          lines.append("# ");
          lines.append(Cell.label(oneLine, Math.max(width, STATEMENT_WIDTH)).text()).append('\n');
        }
        statement = query;
        operation(operation, lines);
        if (!addIfRoom(lines.toString())) {
          break;
        }
        count++;
      }
      shown += count;
      if (count > 0) {
        paragraph("```");
        if (count < section.summary().total()) {
          paragraph(
              "And " + Words.count(section.summary().total() - count, "more operation") + ".");
        }
      }
      return count == section.kept().size();
    }

    private String heading(Operation first) {
      Transaction transaction = first.transaction();
      return (first.found() ? "**Rows found by dbw**" : "**Transaction** " + code(transaction.id()))
          + (report.databases().size() > 1 ? fact("in", transaction.database().name()) : "")
          + " · "
          + Report.time(transaction.at())
          + fact("user", transaction.user())
          + fact("application", transaction.app())
          + fact("tag", transaction.tag())
          + "\n\n";
    }

    private static String fact(String caption, @Nullable String fact) {
      return fact == null || fact.isEmpty() ? "" : " · " + caption + " " + code(fact);
    }

    private void operation(Operation operation, StringBuilder lines) {
      Labels labels = new Labels(operation.table(), width);
      Row row = operation.row();
      lines.append("@@ ").append(Labels.kindOf(operation)).append(' ').append(labels.table);
      for (int i : row == null ? List.<Integer>of() : operation.table().key()) {
        lines.append(' ').append(labels.columns[i].text()).append('=');
        lines.append(row == null ? "" : Cell.of(row.get(i), width).text());
      }
      lines.append(" (No. ").append(operation.no()).append(") @@\n");
      if (row == null) {
        lines.append("- All rows were removed.\n");
        return;
      }
      Row before = operation.before();
      for (int i = 0; i < labels.columns.length; i++) {
        String name = labels.columns[i].text();
        if (before == null || operation.after() == null) {
          line(lines, before == null ? "+" : "-", name, Cell.of(row.get(i), width));
        } else if (!before.get(i).equals(row.get(i))) {
          boolean json = operation.table().columns().get(i).kind() == Column.Kind.JSON;
          change(lines, name, before.get(i), row.get(i), json);
        } else if (operation.table().key().isEmpty() || row.get(i).isUnknown()) {
          // Without a key, only the unchanged columns tell which row an update hit.
          line(lines, "#", name, Cell.of(row.get(i), width));
        }
      }
    }

    private void change(
        StringBuilder lines,
        String name,
        @Nullable Value before,
        @Nullable Value after,
        boolean json) {
      if (json && before instanceof Value.Text a && after instanceof Value.Text b) {
        JsonDiff diff = JsonDiff.of(a.text(), b.text());
        if (!diff.changes().isEmpty() && (diff.omitted() == 0 || !whole)) {
          for (JsonDiff.Change each : diff.changes()) {
            String path = Cell.label(name + each.path(), width).text();
            change(lines, path, each.before(), each.after(), false);
          }
          if (diff.omitted() > 0) {
            lines.append("# %s: %s\n".formatted(name, Words.count(diff.omitted(), "more path")));
          }
          return;
        }
      }
      CellPair pair = CellPair.of(before, after, width);
      line(lines, "-", name, pair.before());
      line(lines, "+", name, pair.after());
    }

    private static void line(StringBuilder lines, String sign, String name, Cell value) {
      lines.append(sign).append(' ').append(name).append(": ").append(value.text()).append('\n');
    }

    private boolean addIfRoom(String more) {
      boolean fits = whole || text.length() + more.length() <= MOST_CHARS;
      text.append(fits ? more : "");
      return fits;
    }

    private void paragraph(String markdown) {
      text.append(markdown).append("\n\n");
    }
  }

  private static String codes(List<String> texts) {
    return texts.stream().map(MarkdownFormat::code).collect(joining(", "));
  }

  /**
   * Backticks cannot hold every text: in a table, a bar ends the cell even between them. Such text
   * goes into an HTML element, with its punctuation as character references.
   */
  private static String code(String raw) {
    String text = Cell.label(raw, STATEMENT_WIDTH).text();
    if (text.matches("[^`|<\\s]([^`|<]*[^`|<\\s])?")) {
      return "`" + text + "`";
    }
    return text.codePoints()
        .mapToObj(
            c ->
                c > '~' || c == ' ' || Character.isLetterOrDigit(c)
                    ? Character.toString(c)
                    : "&#" + c + ";")
        .collect(joining("", "<code>", "</code>"));
  }
}

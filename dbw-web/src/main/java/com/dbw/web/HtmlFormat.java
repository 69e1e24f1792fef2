package com.dbw.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.ForwardingOutput;
import com.dbw.Operation;
import com.dbw.Transaction;
import com.dbw.render.Report;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.view.Detail;
import com.dbw.web.internal.view.Fact;
import com.dbw.web.internal.view.Links;
import com.dbw.web.internal.view.NoticeView;
import com.dbw.web.internal.view.Numbers;
import com.dbw.web.internal.view.RowViews;
import com.dbw.web.internal.view.TableCounts;
import com.dbw.web.internal.view.Templates;
import com.samskivert.mustache.MustacheException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A report as one page that needs no other file and has no script. It is written when its feed
 * ends. A failing stream gives an {@link UncheckedIOException}.
 */
public final class HtmlFormat extends ForwardingOutput {
  private static final Report.Limits LIMITS = new Report.Limits(200, 2000, 10_000_000);

  /**
   * Makes the format.
   *
   * @param whole whether every row and value is shown whole, however large the page gets
   */
  public HtmlFormat(OutputStream stream, boolean whole) {
    super(new Report(whole ? Report.Limits.NONE : LIMITS, report -> write(report, whole, stream)));
  }

  private record Document(
      String style,
      String databases,
      String totals,
      List<String> gaps,
      String masked,
      List<TableCounts> counts,
      @Nullable String shortened,
      Iterator<Entry> entries) {}

  private record Entry(@Nullable NoticeView notice, @Nullable Section section) {}

  private record Section(
      String title,
      @Nullable String database,
      String time,
      List<Fact> facts,
      List<TableCounts> counts,
      List<RowViews.Statement> statements,
      @Nullable String omitted) {}

  private static void write(Report report, boolean whole, OutputStream stream) {
    List<Report.Entry> entries = report.entries();
    boolean several = report.databases().size() > 1;
    long total = report.summary().total();
    Document document =
        new Document(
            Templates.asset("diff.css"),
            String.join(", ", report.databases()),
            report.totals(),
            report.gaps(),
            String.join(", ", report.masked()),
            TableCounts.of(report.summary().counts()),
            report.kept() == total
                ? null
                : Numbers.of(report.kept()) + " of " + Numbers.count(total, "operation"),
            IntStream.range(0, entries.size())
                .mapToObj(i -> entry(entries.get(i), "t" + i + "-", whole, several))
                .iterator());
    try {
      Writer out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8));
      new Templates().render("report", document, out);
      out.write('\n');
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (MustacheException e) {
      throw e.getCause() instanceof IOException cause ? new UncheckedIOException(cause) : e;
    }
  }

  private static Entry entry(Report.Entry entry, String id, boolean whole, boolean several) {
    if (entry instanceof Report.Remark remark) {
      return new Entry(NoticeView.of(remark.notice()), null);
    }
    Report.Section section = (Report.Section) entry;
    Operation first = section.kept().get(0);
    Transaction transaction = first.transaction();
    long omitted = section.summary().total() - section.kept().size();
    return new Entry(
        null,
        new Section(
            first.found()
                ? "Rows found by dbw"
                : "Transaction " + TerminalText.escape(transaction.id()),
            several ? TerminalText.escape(transaction.database().name()) : null,
            Report.time(transaction.at()),
            Fact.of(transaction),
            TableCounts.of(section.summary().counts()),
            new RowViews(Links.NONE, whole ? Detail.WHOLE : Detail.FOLDED, id)
                .statements(section.kept()),
            omitted == 0 ? null : Numbers.count(omitted, "more operation")));
  }
}

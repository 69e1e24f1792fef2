package com.dbw.web.internal.page;

import com.dbw.Output;
import com.dbw.Point;
import com.dbw.Row;
import com.dbw.Summary;
import com.dbw.Table;
import com.dbw.Timeline;
import com.dbw.config.TableList;
import com.dbw.render.RowsFormat;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.source.Scope;
import com.dbw.web.internal.source.SecretMask;
import com.dbw.web.internal.view.Numbers;
import com.dbw.web.internal.view.RowViews;
import com.dbw.web.internal.view.TableCounts;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A page of a table as it was at a point, or of its differences from now.
 *
 * @param counts the differences from now
 * @param columns those in which rows differ, which may be far to the right
 */
record PastRows(
    String caption,
    List<TableCounts> counts,
    String columns,
    RowViews.@Nullable Grid grid,
    TransactionPane.@Nullable Pager pager,
    @Nullable Empty empty) {
  private static final int PAGE = 100;

  /** A row then and now. It lacks the state in which it did not exist. */
  private record Versions(@Nullable Row then, @Nullable Row now) {
    Row any() {
      return Objects.requireNonNull(then != null ? then : now);
    }
  }

  /** A row as it is now, or none. */
  record Current(RowViews.@Nullable Card card) {}

  /** Counts all rows that it is given, and keeps those of one page. */
  private static final class Page {
    final long skip;
    final List<Versions> rows = new ArrayList<>();
    long total;

    Page(long skip) {
      this.skip = skip;
    }

    /**
     * Returns whether the page is still to be filled, or it is not yet known if another follows.
     */
    boolean add(@Nullable Row then, @Nullable Row now) {
      if (total++ >= skip && rows.size() < PAGE) {
        rows.add(new Versions(then, now));
      }
      return total <= skip + PAGE;
    }
  }

  static PastRows of(Request request) {
    Address address = request.address();
    Optional<Point> point = request.point("at");
    boolean onlyDifferences = point.isPresent() && address.has("diff");
    Page page = new Page(request.number("skip", 0));
    Summary differences = new Summary();
    Set<String> columns = new LinkedHashSet<>();
    Output changes =
        change -> {
          differences.add(change);
          columns.addAll(change.changed());
          if (onlyDifferences) {
            page.add(change.before(), change.after());
          }
        };
    request
        .database()
        .browse(
            scope(request),
            timeline -> {
              point.ifPresent(then -> timeline.differences(address.get("table"), then, changes));
              return onlyDifferences ? page : visit(request, timeline, page::add);
            });
    String caption =
        !address.has("at")
            ? "As it is now. Choose a point to see it as it was."
            : differences.total() == 0
                ? "No row differs from now."
                : Numbers.count(differences.total(), "row")
                    + (differences.total() == 1 ? " differs" : " differ")
                    + " from now:";
    return new PastRows(
        caption,
        TableCounts.of(differences.counts()),
        TerminalText.escape(String.join(", ", columns)),
        page.rows.isEmpty() ? null : grid(request, page),
        pager(address.at("table"), page, onlyDifferences),
        page.rows.isEmpty() ? empty(request, onlyDifferences) : null);
  }

  static Current current(Request request) {
    Page page = new Page(0);
    request.database().browse(scope(request), timeline -> visit(request, timeline, page::add));
    Versions found = page.rows.isEmpty() ? null : page.rows.get(0);
    String whole = request.address().at("row").with("whole", 1).toString();
    return new Current(found == null ? null : request.rows().card(found.any(), "now", whole));
  }

  static Scope scope(Request request) {
    return new Scope(request.scope().filter(), TableList.ALL);
  }

  static void csv(Request request, Timeline timeline, SecretMask mask, OutputStream out) {
    RowsFormat format = RowsFormat.csv(out, false);
    Timeline.RowVisitor rows =
        (then, now) -> {
          format.row(mask.apply(then));
          return true;
        };
    format.finish(visit(request, timeline, rows));
  }

  private static Table visit(Request request, Timeline timeline, Timeline.RowVisitor rows) {
    String table = request.address().get("table");
    Optional<Point> point = request.point("at");
    return point.isPresent()
        ? timeline.rowsAt(table, point.get(), rows)
        : timeline.rowsNow(table, rows);
  }

  private static RowViews.Grid grid(Request request, Page page) {
    RowViews views = request.rows();
    boolean isPast = request.address().has("at");
    String whole = request.address().at("table").with("whole", 1).toString();
    List<RowViews.Line> lines = new ArrayList<>();
    Table table = page.rows.get(0).any().table();
    for (Versions row : page.rows) {
      String state =
          row.then == null
              ? "insert"
              : row.now == null ? "delete" : row.then.equals(row.now) ? "" : "update";
      long position = page.skip + lines.size() + 1;
      String label =
          switch (isPast ? state : "") {
            case "insert" -> "Added since";
            case "delete" -> "Deleted since";
            case "update" -> "Changed since";
            default -> Numbers.of(position);
          };
      lines.add(
          views.line(
              state,
              label,
              row.any(),
              row.now != null ? row.now : row.any(),
              "r" + position,
              whole));
    }
    return RowViews.grid(table, lines);
  }

  private static TransactionPane.@Nullable Pager pager(Address here, Page page, boolean isCounted) {
    List<Link> links = new ArrayList<>();
    if (page.skip > 0) {
      links.add(new Link("First", here.without("skip")));
      links.add(new Link("Previous", here.with("skip", Math.max(0, page.skip - PAGE))));
    }
    if (page.total > page.skip + PAGE) {
      links.add(new Link("Next", here.with("skip", page.skip + PAGE)));
    }
    String text =
        "Rows %s–%s%s"
            .formatted(
                Numbers.of(page.skip + 1),
                Numbers.of(page.skip + page.rows.size()),
                isCounted ? " of " + Numbers.of(page.total) : "");
    return links.isEmpty() ? null : new TransactionPane.Pager(text, links);
  }

  private static Empty empty(Request request, boolean onlyDifferences) {
    Address here = request.address().at("table").without("skip");
    if (here.has("row") || here.has("grep")) {
      return new Empty(
          "No row matches",
          "The search is in the rows as they were at this point. It never matches a masked value.",
          new Link("Show all rows", here.without("row", "grep")));
    }
    return onlyDifferences
        ? new Empty(
            "No differences",
            "Choose an earlier point, or another table.",
            new Link("Show all rows", here.without("diff")))
        : new Empty(
            "No rows",
            "The table was empty at this point. Choose another point, or another table.",
            here.has("at") ? new Link("Show the rows added since", here.with("diff", 1)) : null);
  }
}

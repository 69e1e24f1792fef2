package com.dbw.web.internal.page;

import com.dbw.Operation;
import com.dbw.Point;
import com.dbw.Selection;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.source.Scope;
import com.dbw.web.internal.source.WatchedDatabase;
import com.dbw.web.internal.view.Detail;
import com.dbw.web.internal.view.RowViews;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What an address asks of a database. Its parameters are named as the command's flags are. */
record Request(WatchedDatabase database, Address address) {
  /** The parameters that narrow the timeline. */
  static final List<String> FILTERS =
      List.of("grep", "table", "op", "user", "app", "tag", "row", "since", "until");

  /** Returns an address in the same database, without other parameters. */
  Address to(String path) {
    return address.only(List.of("db")).at(path);
  }

  /** Returns an address in the same database, with the same filters. */
  Address filtered(String path) {
    return address.keep(each -> each.name().equals("db") || FILTERS.contains(each.name())).at(path);
  }

  boolean isFiltered() {
    return FILTERS.stream().anyMatch(address::has);
  }

  Scope scope() {
    Filter filter =
        Filter.ALL
            .withKinds(address.all("op").stream().map(Request::kind).collect(Collectors.toSet()))
            .withUsers(Set.copyOf(address.all("user")))
            .withApps(Set.copyOf(address.all("app")))
            .withTags(Set.copyOf(address.all("tag")))
            .withRow(row())
            .withGrep(address.get("grep"));
    return new Scope(
        filter,
        new TableList(
            address.all("table").stream()
                .map(name -> new TableList.Entry(name, false, false, "Table"))
                .toList()));
  }

  /** Returns the one operation or transaction that is named, or else the {@link #range}. */
  Selection selection() {
    if (address.has("no")) {
      long no = number("no", 0);
      return new Selection.Numbers(no, no);
    }
    return address.has("tx") ? new Selection.OfTransaction(address.get("tx")) : range();
  }

  /** Returns what lies between {@code since} and {@code until}. */
  Selection range() {
    return until(point("since").map(Selection::since).orElse(Selection.all()));
  }

  /** Returns a selection without what follows {@code until}. */
  Selection until(Selection selection) {
    return point("until").map(selection::until).orElse(selection);
  }

  Optional<Point> point(String name) {
    String text = address.get(name).strip();
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Point.parse(text)
                .orElseThrow(
                    () ->
                        bad(
                            text,
                            "a number, a mark, or a time such as 14:30, 2027-01-02 14:30 or 5m")));
  }

  long number(String name, long otherwise) {
    String text = address.get(name).strip();
    if (!text.matches("\\d{0,18}")) {
      throw bad(text, "a whole number");
    }
    return text.isEmpty() ? otherwise : Long.parseLong(text);
  }

  RowViews rows() {
    return new RowViews(
        new PageLinks(this), address.has("whole") ? Detail.WHOLE : Detail.EXCERPT, "v");
  }

  private Map<String, String> row() {
    Map<String, String> row = new HashMap<>();
    for (String condition : address.all("row")) {
      String[] pair = condition.split("=", 2);
      if (pair.length < 2 || pair[0].isBlank() || row.put(pair[0].strip(), pair[1]) != null) {
        throw bad(condition, "one value for a column, such as id=5 or meta.color=blue");
      }
    }
    return row;
  }

  private static Operation.Kind kind(String text) {
    return Arrays.stream(Operation.Kind.values())
        .filter(kind -> kind.name().equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() -> bad(text, "insert, update, delete or truncate"));
  }

  private static UsageException bad(String text, String wanted) {
    return new UsageException("'%s' is not understood. Give %s.".formatted(text, wanted));
  }
}

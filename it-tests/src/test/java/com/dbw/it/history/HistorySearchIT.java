package com.dbw.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Selection;
import com.dbw.Summary;
import com.dbw.Timeline;
import com.dbw.Timeline.TransactionEntry;
import com.dbw.config.TableList;
import com.dbw.feed.Filter;
import com.dbw.feed.View;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the server finds and counts is what a reading of every operation finds. */
class HistorySearchIT extends HistoryTest {

  /** The rows of interest lie far from both ends, where dbw reads without a search. */
  @BeforeEach
  void write() {
    db.execute(
        "create table bulk (id int primary key, note text)",
        """
        create table rare (id bigint primary key, name text, price numeric, ratio float8,
                           ok boolean, at timestamptz, meta jsonb, raw json)
        """);
    mark("start");
    db.execute(
        "insert into bulk select n, 'n' || n from generate_series(1, 17000) n",
        """
        set application_name = 'importer'; set timezone = 'Asia/Tokyo';
        insert into rare values (5, 'Zoë "Q", 100% \\ (x)', 5.50, 1e20, true, '2027-01-02 03:04+00',
                                 '{"color": "blue", "sizes": [1.0, {"a b": null}]}', '{"c": "\\u0062lue"}')
        """,
        """
        do $$ begin for n in 1..300 loop
          update bulk set note = 'Needle' || n where id = n; commit; end loop; end $$
        """,
        "insert into rare (id, name) values (-7, '')",
        "insert into bulk select n, 'n' || n from generate_series(17001, 17300) n",
        "truncate rare",
        "delete from bulk where id between 2000 and 3500");
  }

  @Test
  void filtersFindTheSameOperationsAndCounts() {
    Timeline timeline = timeline();
    List<Operation> all = tap(timeline.read(Selection.all())).operations();
    List<Filter> filters =
        List.of(
            row("id", "5"),
            row("id", "12000"),
            row("note", "n4000"),
            row("ID", "-7.0"),
            row("id", "'9000'"),
            row("name", "Zoë \"Q\", 100% \\ (x)"),
            row("name", "''"),
            row("price", "5.5"),
            row("price", "NULL"),
            row("ratio", "100000000000000000000"),
            row("ok", "true"),
            row("at", "2027-01-02 03:04:00+00"),
            row("meta.color", "blue"),
            row("meta.sizes[0]", "1"),
            row("meta.sizes[1][\"a b\"]", "null"),
            row("raw.c", "blue"),
            Filter.ALL.withGrep("nEEDLE17"),
            Filter.ALL.withGrep("ZOË \"q"),
            Filter.ALL.withGrep("02 03:04"),
            Filter.ALL.withKinds(Set.of(Operation.Kind.TRUNCATE)),
            Filter.ALL.withApps(Set.of("importer")),
            Filter.ALL);

    for (Filter filter : filters) {
      List<Operation> expected = all.stream().filter(filter).toList();
      assertThat(expected).as("%s", filter).isNotEmpty();
      assertFinds(timeline.where(filter), expected, filter);
    }
    assertFinds(
        timeline.tables(TableList.of(List.of("rare"), "-t")),
        all.stream().filter(each -> each.table().name().name().equals("rare")).toList(),
        "rare");
  }

  @Test
  void skippingHidesNeitherDeletedNorDamagedOperations() {
    session(View.ALL).histories().get(0).deleteOldest(100);
    db.execute("delete from dbw.dbw_audit where image like '(7000,%'");

    assertThat(tap(timeline().where(row("id", "-7")).read(Selection.all())).notices())
        .map(Notice::cause)
        .containsOnly(Notice.Cause.HISTORY_DELETED, Notice.Cause.UNREADABLE);
  }

  private static void assertFinds(Timeline timeline, List<Operation> expected, Object name) {
    List<Long> numbers = expected.stream().map(Operation::no).toList();
    assertThat(numbers(timeline, Selection.all())).as("%s", name).isEqualTo(numbers);
    assertThat(numbers(timeline, new Selection.Latest(2)))
        .as("%s", name)
        .isEqualTo(numbers.subList(Math.max(0, numbers.size() - 2), numbers.size()));

    Map<String, Summary> counts = new LinkedHashMap<>();
    expected.forEach(
        each -> counts.computeIfAbsent(each.transaction().id(), id -> new Summary()).add(each));
    List<String> summaries = counts.values().stream().map(Summary::toString).toList();
    assertThat(summaries(timeline.before(Selection.all(), Long.MAX_VALUE, 1000)))
        .as("%s", name)
        .isEqualTo(summaries);
    Timeline.Span span = timeline.span().orElseThrow();
    assertThat(
            timeline.activity(span.first(), span.last(), 7).stream()
                .mapToLong(Timeline.Bucket::operations)
                .sum())
        .as("%s", name)
        .isEqualTo(expected.size());
  }

  private static List<Long> numbers(Timeline timeline, Selection selection) {
    return tap(timeline.read(selection)).operations().stream().map(Operation::no).toList();
  }

  private static List<String> summaries(Timeline.Page page) {
    return page.entries().stream()
        .filter(TransactionEntry.class::isInstance)
        .map(entry -> ((TransactionEntry) entry).summary().toString())
        .toList();
  }

  private static Filter row(String column, String value) {
    return Filter.ALL.withRow(Map.of(column, value));
  }
}

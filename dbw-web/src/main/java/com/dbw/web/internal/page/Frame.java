package com.dbw.web.internal.page;

import com.dbw.DbwException;
import com.dbw.Operation;
import com.dbw.TableName;
import com.dbw.render.Labels;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.source.Databases;
import com.dbw.web.internal.source.WatchedDatabase;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A page without its data: navigation, forms, and the address of each region. The browser asks for
 * the regions side by side, so a slow search delays nothing else.
 */
final class Frame {
  private static final int MOST_MARKS = 6;
  private static final Map<String, String> VIEWS =
      Map.of("", "timeline", "row", "row", "table", "table", "marks", "marks");

  private final Request request;
  private final Address address;
  private final Databases all;
  private @Nullable List<TableName> tables;

  /** One choice of a menu. */
  record Option(String value, String label, boolean selected) {}

  /** A filter that is set, with the address that lacks it. */
  record Chip(String name, String text, String href) {}

  Frame(Request request, Databases all) {
    this.request = request;
    this.address = request.address();
    this.all = all;
  }

  String view() {
    return VIEWS.getOrDefault(address.path(), "timeline");
  }

  /** Returns a map in which the name of the view is true, for the template's sections. */
  Map<String, Boolean> is() {
    return Map.of(view(), true);
  }

  String database() {
    return TerminalText.escape(request.database().state().database().name());
  }

  boolean stored() {
    return request.database().isStored();
  }

  long revision() {
    return request.database().state().revision();
  }

  boolean several() {
    return all.all().size() > 1;
  }

  List<Link> databases() {
    List<Link> links = new ArrayList<>();
    for (WatchedDatabase each : all.all()) {
      String name = each.state().database().name();
      String href =
          request.to(view().equals("row") ? "" : address.path()).with("db", name).toString();
      links.add(new Link(TerminalText.escape(name), href, each.equals(request.database())));
    }
    return links;
  }

  List<Link> tabs() {
    return List.of(
        new Link("Timeline", request.to("").toString(), view().equals("timeline")),
        new Link(
            "Tables",
            request.to("table").toString(),
            view().equals("table") || view().equals("row")),
        new Link("Marks", request.to("marks").toString(), view().equals("marks")));
  }

  /** Returns the first value of each parameter, for the fields of forms. */
  Map<String, String> given() {
    return Stream.concat(Request.FILTERS.stream(), Stream.of("db", "at", "diff"))
        .collect(Collectors.toMap(name -> name, address::get));
  }

  /** Returns the addresses that the templates need, by name. */
  Map<String, String> to() {
    return Map.ofEntries(
        Map.entry("home", request.to("").toString()),
        Map.entry("live", request.filtered("parts/live").toString()),
        Map.entry("list", request.filtered("parts/list").toString()),
        Map.entry("chart", request.filtered("parts/chart").toString()),
        Map.entry("pane", address.at("parts/pane").toString()),
        Map.entry("life", request.filtered("parts/life").toString()),
        Map.entry("current", address.at("parts/current").toString()),
        Map.entry("rows", withTable().at("parts/rows").toString()),
        Map.entry("csv", withTable().at("csv").without("skip", "diff").toString()),
        Map.entry("marks", request.to("parts/marks").toString()),
        Map.entry("mark", request.to("mark").toString()),
        Map.entry("undo", request.filtered("undo").toString()),
        Map.entry("export", request.filtered("export").toString()),
        Map.entry("filtered", request.filtered("").toString()),
        Map.entry(
            "changes",
            request.to("").with("table", table()).with("since", address.get("at")).toString()),
        Map.entry("table", request.to("table").with("table", table()).toString()));
  }

  boolean filtered() {
    return request.isFiltered();
  }

  /** Tells whether the address names what the pane shows. Otherwise that is the latest. */
  boolean chosen() {
    return address.has("tx") || address.has("no");
  }

  List<Chip> chips() {
    Address base = view().equals("table") ? address.without("skip") : request.filtered("");
    return address.parameters().stream()
        .filter(each -> Request.FILTERS.contains(each.name()))
        .filter(each -> !view().equals("table") || each.name().equals("row"))
        .map(
            each ->
                new Chip(
                    each.name().equals("grep") ? "search" : each.name(),
                    TerminalText.escape(
                        each.name().matches("since|until")
                            ? each.value().replaceFirst("(?<=^\\d{4}-\\d\\d-\\d\\d)T", " ")
                            : each.value()),
                    base.keep(other -> !other.equals(each)).toString()))
        .toList();
  }

  /** Returns the values beyond each filter's first, which its field has no room for. */
  List<Address.Parameter> hidden() {
    return address.parameters().stream()
        .filter(each -> Request.FILTERS.contains(each.name()))
        .filter(each -> !each.value().equals(address.get(each.name())))
        .toList();
  }

  List<Link> ranges() {
    return Stream.of("5m", "1h", "1d", "")
        .map(
            since ->
                new Link(
                    since.isEmpty() ? "All" : since,
                    request.filtered("").without("until").with("since", since).toString(),
                    address.get("since").equals(since) && !address.has("until")))
        .toList();
  }

  /** Returns links to the table now, and at the latest marks. */
  List<Link> points() {
    Address base = withTable().without("skip");
    List<Link> links = new ArrayList<>();
    links.add(new Link("Now", base.without("at", "diff").toString(), !address.has("at")));
    for (String mark : orNone(() -> MarkView.names(request)).stream().limit(MOST_MARKS).toList()) {
      links.add(
          new Link(
              TerminalText.escape(mark),
              base.with("at", mark).toString(),
              mark.equals(address.get("at"))));
    }
    return links;
  }

  List<String> rowConditions() {
    return address.all("row");
  }

  List<Option> kinds() {
    return Arrays.stream(Operation.Kind.values())
        .map(kind -> kind.name().toLowerCase(Locale.ROOT))
        .map(
            kind ->
                new Option(
                    kind,
                    kind.toUpperCase(Locale.ROOT).charAt(0) + kind.substring(1) + "s",
                    kind.equals(address.get("op"))))
        .toList();
  }

  List<Option> tableOptions() {
    String chosen = address.get("table");
    List<Option> options = new ArrayList<>();
    tables()
        .forEach(
            name ->
                options.add(
                    new Option(name.toString(), Labels.of(name), name.toString().equals(chosen))));
    if (!chosen.isEmpty() && options.stream().noneMatch(Option::selected)) {
      options.add(new Option(chosen, TerminalText.escape(chosen), true));
    }
    return options;
  }

  List<Link> tableLinks() {
    Address base = address.only(List.of("db", "at", "diff"));
    return tables().stream()
        .map(
            name ->
                new Link(
                    Labels.of(name),
                    base.with("table", name).toString(),
                    name.toString().equals(table())))
        .toList();
  }

  /** Returns the table that is named, or else the first. */
  String table() {
    return address.has("table")
        ? address.get("table")
        : tables().stream().findFirst().map(TableName::toString).orElse("");
  }

  String tableLabel() {
    return tables().stream()
        .filter(name -> name.toString().equals(table()))
        .map(Labels::of)
        .findFirst()
        .orElse(TerminalText.escape(table()));
  }

  String key() {
    return TerminalText.escape(
        String.join(
            ", ", address.all("row").stream().map(each -> each.replaceFirst("=", " = ")).toList()));
  }

  private Address withTable() {
    return address.with("table", table());
  }

  private List<TableName> tables() {
    if (tables == null) {
      tables = orNone(request.database()::tables);
    }
    return tables;
  }

  private <T> List<T> orNone(Supplier<List<T>> reading) {
    try {
      return request.database().state().trouble().isEmpty() ? reading.get() : List.of();
    } catch (DbwException e) {
      return List.of(); // The regions say what is wrong.
    }
  }
}

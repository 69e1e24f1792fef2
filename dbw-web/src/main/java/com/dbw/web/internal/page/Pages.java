package com.dbw.web.internal.page;

import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.UsageException;
import com.dbw.internal.text.Moments;
import com.dbw.render.MarkdownFormat;
import com.dbw.render.TerminalText;
import com.dbw.web.internal.http.Address;
import com.dbw.web.internal.http.Response;
import com.dbw.web.internal.http.Router;
import com.dbw.web.internal.source.Databases;
import com.dbw.web.internal.source.Scope;
import com.dbw.web.internal.source.WatchedDatabase;
import com.dbw.web.internal.view.Templates;
import java.io.OutputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Every address of the page, and what answers it. */
public final class Pages implements AutoCloseable {
  private final Databases databases;
  private final Templates templates;
  private final Function<OutputStream, Output> htmlReport;
  private final Previews previews = new Previews();

  public Pages(
      Databases databases, Templates templates, Function<OutputStream, Output> htmlReport) {
    this.databases = databases;
    this.templates = templates;
    this.htmlReport = htmlReport;
  }

  /** Gives a router its handlers. */
  public void addTo(Router router) {
    for (String path : List.of("", "row", "table", "marks")) {
      router.get(path, this::frame);
    }
    router.get("parts/list", part("list", EntryList::of));
    router.get("parts/live", part("live", request -> LiveUpdate.await(request, databases)));
    router.get(
        "parts/chart",
        part("chart", request -> Map.of("chart", ActivityChart.of(request).stream().toList())));
    router.get("parts/pane", part("pane", Pages::pane));
    router.get("parts/life", part("life", RowLife::of));
    router.get("parts/current", part("current", PastRows::current));
    router.get("parts/rows", part("rows", PastRows::of));
    router.get("parts/marks", part("marks", MarkView::all));
    router.get("export", address -> export(request(address)));
    router.get("csv", address -> csv(request(address)));
    router.post("mark", address -> mark(request(address)));
    router.post("undo", part("dialog", previews::undo));
    router.post("reset", part("dialog", previews::reset));
    router.post("apply", part("dialog", request -> previews.apply(request.address().get("id"))));
    router.post(
        "discard",
        address -> {
          previews.discard(address.get("id"));
          return Response.html("");
        });
  }

  private Request request(Address address) {
    return new Request(databases.named(address.get("db")), address);
  }

  private Function<Address, Response> part(String template, Function<Request, Object> model) {
    return address -> Response.html(templates.render(template, model.apply(request(address))));
  }

  /** A database that is not watched gets the frame of the first. Its regions say what is wrong. */
  private Response frame(Address address) {
    WatchedDatabase database =
        databases.all().stream()
            .filter(each -> each.state().database().name().equals(address.get("db")))
            .findFirst()
            .orElse(databases.all().get(0));
    return Response.html(
        templates.render("page", new Frame(new Request(database, address), databases)));
  }

  private static Object pane(Request request) {
    return Map.of(
        "pane", TransactionPane.of(request).stream().toList(),
        "chosen", request.address().has("no") || request.address().has("tx"),
        "home", request.filtered("").toString());
  }

  private Response export(Request request) {
    boolean isHtml = request.address().get("format").equals("html");
    Selection selection = request.selection();
    Scope scope = request.scope();
    return Response.file(
        isHtml ? "text/html" : "text/markdown",
        fileName(request, "changes") + (isHtml ? ".html" : ".md"),
        out ->
            request
                .database()
                .share(
                    scope,
                    (timeline, mask) ->
                        (request.address().has("net")
                                ? timeline.readNet(selection)
                                : timeline.read(selection))
                            .run(
                                mask.before(
                                    isHtml
                                        ? htmlReport.apply(out)
                                        : new MarkdownFormat(out, false)))));
  }

  private Response csv(Request request) {
    String table = request.address().get("table");
    return Response.file(
        "text/csv",
        fileName(request, table) + ".csv",
        out ->
            request
                .database()
                .share(
                    PastRows.scope(request),
                    (timeline, mask) -> PastRows.csv(request, timeline, mask, out)));
  }

  private static String fileName(Request request, String subject) {
    return String.join(
        "-",
        request.database().state().database().name(),
        subject,
        Times.format(Instant.now(), "yyyyMMdd-HHmmss"));
  }

  private static Response mark(Request request) {
    String name = request.address().get("name").strip();
    if (!Moments.isMarkName(name) || name.contains(":")) {
      throw new UsageException(
          "A mark's name starts with a letter and has no colon, as in before-import.");
    }
    long no = request.database().mark(name);
    return Response.text(
        200, "text/plain", "Marked '%s' after No. %d.".formatted(TerminalText.escape(name), no));
  }

  @Override
  public void close() {
    previews.close();
  }
}

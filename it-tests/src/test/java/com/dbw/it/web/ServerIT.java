package com.dbw.it.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.TestDatabase;
import com.dbw.it.support.TestServer;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code dbw ui} answers, to whom, and how it starts and ends. It needs no browser. */
class ServerIT {
  @TempDir static Path dir;
  private static RunningUi ui;

  @BeforeAll
  static void start() throws IOException {
    ui =
        new RunningUi(
            dir,
            "create table line (id int primary key, note text)",
            "create table login (id int primary key, pin text, password text, api_key text)");
  }

  @AfterAll
  static void stop() {
    ui.close();
  }

  /** Returns the whole response. Java's HTTP client would not let a test choose the Host. */
  private static String send(URI server, String request, String... headers) throws IOException {
    try (Socket socket = new Socket(server.getHost(), server.getPort())) {
      String head = request + " HTTP/1.0\r\n" + String.join("\r\n", headers) + "\r\n\r\n";
      socket.getOutputStream().write(head.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static String send(URI server, String method, String path) throws IOException {
    String host = server.getAuthority();
    return send(
        server, method + " " + server.getPath() + path, "Host: " + host, "Origin: http://" + host);
  }

  private static String get(String path) throws IOException {
    return send(ui.address, "GET", path);
  }

  private static String post(String path) throws IOException {
    return send(ui.address, "POST", path);
  }

  /** Returns the values of an attribute. */
  private static List<String> values(String attribute, String html) {
    return Pattern.compile(" " + attribute + "=\"([^\"]*)\"")
        .matcher(html)
        .results()
        .map(found -> found.group(1).replace("&#x3D;", "=").replace("&amp;", "&"))
        .toList();
  }

  @Test
  void answersOnlyItsOwnPageWithItsToken() throws IOException {
    String list = "GET " + ui.address.getPath() + "parts/list";
    String mark = "POST " + ui.address.getPath() + "mark?name=refused";
    String host = "Host: " + ui.address.getAuthority();
    List<String[]> refused =
        List.of(
            new String[] {"GET /", host, "Accept: */*"},
            new String[] {"GET /" + "0".repeat(32) + "/parts/list", host, "Accept: */*"},
            new String[] {
              "GET /assets/../templates/page.html", host.replace("127", "128"), "Accept: */*"
            },
            new String[] {list, "Host: other.example:" + ui.address.getPort(), "Accept: */*"},
            new String[] {list, host, "Origin: http://127.0.0.1:1"},
            new String[] {list, host, "Sec-Fetch-Site: same-site"},
            new String[] {mark, host, "Origin: null"},
            new String[] {mark, host, "Accept: */*"});

    assertThat(ui.address.toString()).matches("http://127\\.0\\.0\\.1:\\d+/[0-9a-f]{32}/");
    for (String[] request : refused) {
      assertThat(send(ui.address, request[0], request[1], request[2]))
          .as(String.join(", ", request))
          .startsWith("HTTP/1.1 403")
          .doesNotContain(ui.address.getPath(), "shop");
    }
    assertThat(get("mark?name=refused")).startsWith("HTTP/1.1 404");
    assertThat(get("parts/marks")).startsWith("HTTP/1.1 200").doesNotContain("refused");
    assertThat(get("")).contains("default-src 'none'").doesNotContainIgnoringCase("cookie");
  }

  @Test
  void masksHoldInEveryResponseAndExportsMaskSecretsToo() throws IOException {
    post("mark?name=empty");
    ui.write("signup", "insert into account values (1, '=cmd()', 'PIN-old', 'PASS-old')");
    ui.write("change", "update account set pin = 'PIN-new', password = 'PASS-new'");
    String row = "?table=account&row=id%3D1&whole=1";
    String preview = post("undo?app=change");
    ui.write("again", "update account set pin = 'PIN-last'");
    String refusal = post(values("data-apply", preview).get(0));

    List<String> responses = new ArrayList<>(List.of(preview, refusal, post("reset?mark=empty")));
    for (String part : List.of("list", "pane", "life", "current", "rows", "live")) {
      responses.add(get("parts/" + part + row + "&after=0"));
    }
    responses.add(get("parts/rows?table=account&at=empty&diff=1"));
    assertThat(responses)
        .allSatisfy(each -> assertThat(each).startsWith("HTTP/1.1 200").doesNotContain("PIN-"));
    assertThat(refusal).contains("Refused");
    assertThat(get("parts/current" + row)).contains("PASS-new", "masked");
    assertThat(get("parts/list?grep=PIN-")).contains("Nothing matches");
    assertThat(get("parts/list?row=pin%3DPIN-new")).doesNotContain("data-tx");

    for (String export : List.of("export?format=html", "export?", "export?net=1", "csv?")) {
      assertThat(get(export + "&table=account")).contains("cmd()").doesNotContain("PIN-", "PASS-");
    }
    assertThat(get("csv?table=account")).contains("'=cmd()");

    // An export has what the page shows, also if that was found by a value which the export masks.
    for (String export : List.of("export?format=html", "export?", "export?net=1", "csv?")) {
      for (String filter : List.of("&grep=PASS-new", "&row=password%3DPASS-new")) {
        assertThat(get(export + "&table=account" + filter))
            .containsAnyOf("cmd()", "account.password")
            .doesNotContain("PIN-", "PASS-");
      }
    }
    assertThat(get("export?table=account&grep=PIN-")).doesNotContain("account.password");
  }

  @Test
  void theCommandsReportsMaskSecretsUnlessTheyAreUnmasked() {
    String psql = ui.shop.server().tool("psql").toString();
    String insert = "insert into login values (1, 'PIN-1', 'PASS-1', 'KEY-1')";

    String markdown =
        DbwProcess.run(
                dir,
                "run",
                "shop.yml",
                "--format",
                "markdown",
                "--unmask",
                "pin,api_key",
                "--",
                psql,
                ui.shop.url(),
                "-c",
                insert)
            .succeeded()
            .out();
    String html =
        DbwProcess.run(dir, "shop.yml", "-t", "login", "-l", "1", "-o", "--format", "html")
            .succeeded()
            .out();

    assertThat(markdown)
        .startsWith("## Database changes")
        .contains("KEY-1", "`login.password`")
        .doesNotContain("PIN-", "PASS-");
    assertThat(html)
        .startsWith("<!doctype html>")
        .contains("login.api_key")
        .doesNotContain("PIN-", "PASS-", "KEY-");
  }

  @Test
  void anExportWithoutHistoryMasksSecretsToo() throws IOException {
    ui.streamed.execute("insert into event values (1, 'hello', 'KEY-1', 'CODE-1')");
    Waiting.until("it arrives", () -> get("parts/pane?db=stream").contains("KEY-1"));

    assertThat(get("parts/pane?db=stream")).doesNotContain("CODE-1");
    assertThat(get("export?db=stream")).contains("hello", "event.api_key").doesNotContain("KEY-1");
    assertThat(get("export?db=stream&grep=KEY-1")).contains("hello").doesNotContain("KEY-1");
    assertThat(ui.process.err()).doesNotContain("statement");
    assertThat(post("undo?db=stream&no=1")).contains("needs a stored history");
    assertThat(get("parts/list?db=stream&app=x"))
        .startsWith("HTTP/1.1 400")
        .contains("--capture trigger");
  }

  @Test
  void pagesCoverEveryTransactionAndEveryRowOnce() throws IOException {
    ui.write(
        "many",
        "do $$ begin for n in 1..120 loop insert into line values (n); commit; end loop; end $$");
    ui.write("large", "insert into line select n, 'row-' || n from generate_series(1001, 1250) n");

    List<String> transactions = new ArrayList<>();
    for (List<String> next = List.of("parts/list?app=many"); !next.isEmpty(); ) {
      String page = get(next.get(0));
      transactions.addAll(values("data-tx", page));
      next = values("data-append", page);
    }
    assertThat(transactions).hasSize(120).doesNotHaveDuplicates();

    List<String> rows = new ArrayList<>();
    for (String next = "./?app=large"; next != null; ) {
      String page = get(next.replace("./", "parts/pane"));
      Pattern.compile("row-\\d+").matcher(page).results().forEach(each -> rows.add(each.group()));
      String link = page.replaceFirst("(?s).*( href=\"[^\"]*\")>Next<.*", "$1");
      next = page.contains(">Next<") ? values("href", link).get(0) : null;
    }
    assertThat(rows).hasSize(250).doesNotHaveDuplicates();
  }

  @Test
  void aRowOfTodayIsFoundByAnyValue() throws IOException {
    ui.shop.execute("insert into line values (7000, 'it''s {fn a}\\'), (7001, null)");

    for (String row : List.of("id%3D7000", "id%3D7000.0", "note%3Dit%27s+%7Bfn+a%7D%5C")) {
      assertThat(get("parts/current?table=line&row=" + row)).as(row).contains(">7000<");
    }
    assertThat(get("parts/current?table=line&row=note%3Dnull&row=id%3D7001")).contains(">7001<");
    for (String row : List.of("id%3Dabc", "id%3D99999999999", "note%3D%00")) {
      assertThat(get("parts/current?table=line&row=" + row)).as(row).contains("No row has this");
    }
  }

  @Test
  void anUndoOfFiltersCrossesOnlyWhatFollowsTheirFirstTransaction() throws IOException {
    ui.write("migration", "alter table line alter note set default 'before'");
    Waiting.until("it is seen", () -> get("parts/list").contains("&#39;before&#39;"));
    ui.write("import", "insert into line values (6000)");
    assertThat(post("undo?app=import")).contains("Takes back 1 operation");

    ui.write("migration", "alter table line alter note drop default");
    Waiting.until("it refuses", () -> post("undo?app=import").contains("cross a schema change"));
    assertThat(post("undo?app=import&rows-only=1")).contains("The schema stays");
  }

  @Test
  void aPreviewIsAppliedOnce() throws IOException {
    ui.write("once", "insert into line values (5000)");
    String apply = values("data-apply", post("undo?app=once")).get(0);

    assertThat(post(apply)).contains("Undid 1 operation");
    ui.write("again", "insert into line values (5000)");
    assertThat(post(apply)).contains("no longer open");
    assertThat(ui.shop.query("select id from line where id = 5000")).hasSize(1);
  }

  @Test
  void badAddressesSayWhatIsWrong() throws IOException {
    assertThat(get("parts/list?table=lien")).startsWith("HTTP/1.1 400").contains("line");
    assertThat(get("parts/list?db=nowhere")).contains("Choose one above");
    assertThat(get("parts/list?since=nomark")).contains("There is no mark");
    assertThat(get("parts/pane?no=-1")).contains("a whole number");
    assertThat(get("parts/list?op=merge")).contains("insert, update, delete or truncate");
    assertThat(get("export?tx=0")).startsWith("HTTP/1.1 400").doesNotContain("attachment");
  }

  @Test
  void aUrlIsWatchedWithStatementsAndNewTablesAndLeavesNothing(@TempDir Path own)
      throws IOException {
    try (TestDatabase db = TestServer.shared().createDatabase()) {
      db.execute("create table film (id int primary key)");
      try (DbwProcess process = RunningUi.start(own, db.url())) {
        URI address = RunningUi.addressOf(process);
        db.execute("insert into film select 6 * 7");
        assertThat(send(address, "GET", "parts/pane")).contains("insert into film select 6 * 7");

        assertThat(send(address, "GET", "export")).contains("id: 42");
        assertThat(send(address, "POST", "mark?name=one")).contains("after No. 1");
        db.execute("create table later (id int primary key); insert into later values (99)");
        Waiting.until(
            "it is found", () -> send(address, "GET", "parts/pane?table=later").contains("99"));
        assertThat(send(address, "GET", "parts/list")).contains("later: created table");

        String port = String.valueOf(address.getPort());
        DbwProcess.Result second = DbwProcess.run(own, "ui", db.url(), "--no-open", "--port", port);
        assertThat(second.status()).isEqualTo(1);
        assertThat(second.err()).contains("Choose another with --port").hasLineCount(1);

        assertThat(process.interrupt().succeeded().lines()).containsExactly(address.toString());
      }
      assertThat(db.query("select 1 from pg_namespace where nspname = 'dbw'")).isEmpty();

      try (DbwProcess again = RunningUi.start(own, db.url())) {
        URI address = RunningUi.addressOf(again);
        db.execute("insert into film values (3)");
        assertThat(send(address, "GET", "parts/list"))
            .containsSubsequence("No. 3<", "dbw was not recording", "No. 2<", "No. 1<")
            .containsOnlyOnce("dbw was not recording");
        again.interrupt().succeeded();
      }
    }
  }
}

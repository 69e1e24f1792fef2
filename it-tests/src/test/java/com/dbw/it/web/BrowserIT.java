package com.dbw.it.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.dbw.it.support.Waiting;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.By;
import org.openqa.selenium.Dimension;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** The page in a real browser. Each test has rows of its own, so they share one server. */
@EnabledIf(
    value = "com.dbw.it.web.Chromium#isInstalled",
    disabledReason = "chromium and chromedriver are not on the PATH")
class BrowserIT {
  @TempDir static Path dir;
  private static RunningUi ui;
  private static Chromium browser;

  @BeforeAll
  static void start() throws IOException {
    ui =
        new RunningUi(
            dir,
            "create table film (id int primary key, title text, meta jsonb, plot text)",
            "create table rental (id serial primary key, film_id int references film)",
            "create table ticket (id int primary key)",
            """
            insert into film select n, 'The quick brown fox', '{"color": "blue", "cast": ["a"]}',
              repeat('And then. ', 100) || 'The end.' from generate_series(1, 9) n
            """);
    browser = new Chromium(dir);
  }

  @AfterAll
  static void stop() {
    try (RunningUi server = ui) {
      browser.close();
    }
  }

  private static void open(String path) {
    browser.open(ui.address, path);
  }

  private static String title(int film) {
    return ui.shop.query("select title from film where id = " + film).get(0);
  }

  @Test
  void commitsArriveUnlessItIsPaused() {
    open("?app=arriving&app=held");
    browser.await(".list", "Nothing matches");

    ui.write("arriving", "insert into ticket values (1), (2)");
    browser.await(".entry", "ticket +2");
    browser.await(".pane", "2 rows");

    browser.press("p");
    ui.write("held", "delete from ticket where id = 1");
    browser.await("#newer", "1 new");
    assertThat(browser.texts(".entry strong")).containsExactly("arriving");

    browser.press("p");
    browser.await(".pane", "DELETE ticket id = 1");
    assertThat(browser.texts(".entry strong")).containsExactly("held", "arriving");
  }

  @Test
  void aDiffHasWordsATreeWholeValuesAndLinks() {
    ui.write(
        "editor",
        """
        update film set title = 'The quick red fox', meta = meta || '{"color": "green"}',
          plot = 'First. ' || plot where id = 1;
        insert into rental (film_id) values (1)
        """);
    open("?app=editor");

    assertThat(browser.texts(".pane del mark")).containsExactly("brown", "blue");
    assertThat(browser.texts(".pane ins mark")).containsExactly("red", "green", "First.");
    assertThat(browser.texts(".node.changed .name")).containsExactly("color");
    assertThat(browser.text(".pane")).doesNotContain("The end.");
    browser.click("a.more", "Show all");
    browser.await(".pane", "The end.");

    browser.click("a.ref", "1");
    browser.await("main h1", "id = 1");
    browser.await(".step", "editor");
    browser.await("aside", "The quick red fox");
    browser.click(".step a", "Row before this");
    browser.await(".rows", "1 row differs from now");
    assertThat(browser.texts(".rows del")).contains("The quick brown fox");
  }

  @Test
  void filtersLiveInTheAddress() {
    ui.write("search-1", "update film set title = 'A needle' where id = 2");
    ui.write("search-2", "update film set title = 'Some hay' where id = 3");
    open("");

    browser.press("/", "NEEDLE", Keys.ENTER);
    Waiting.until("one match", () -> browser.texts(".entry strong").equals(List.of("search-1")));
    assertThat(browser.driver.getCurrentUrl()).isEqualTo(ui.address + "?grep=NEEDLE");

    browser.driver.navigate().back();
    browser.await(".entries", "search-2");
    browser.driver.navigate().forward();
    browser.driver.navigate().refresh();
    browser.await(".chip", "NEEDLE");
    browser.awaitIdle();
    assertThat(browser.texts(".entry strong")).containsExactly("search-1");

    // A bookmark from an earlier run has another token.
    browser.driver.get(ui.address.resolve("/0123/?grep=hay").toString());
    browser.await(".entries", "search-2");

    open("?since=25:00");
    assertThat(browser.text(".list")).contains("'25:00' is not understood");
  }

  @Test
  void theChartChoosesARange() {
    ui.write("charted", "insert into ticket values (3)");
    open("?app=charted");
    WebElement chart = browser.driver.findElement(By.className("chart"));
    int half = chart.getSize().width / 2;

    new Actions(browser.driver)
        .moveToElement(chart)
        .clickAndHold()
        .moveByOffset(half / 2, 0)
        .release()
        .perform();
    browser.await(".list", "Nothing matches");
    assertThat(browser.driver.getCurrentUrl()).contains("app=charted&since=", "&until=");

    open("?app=charted");
    chart = browser.driver.findElement(By.className("chart"));
    new Actions(browser.driver)
        .moveToElement(chart)
        .clickAndHold()
        .moveByOffset(2 - half, 0)
        .release()
        .perform();
    browser.await(".chips", "until");
    browser.awaitIdle();
    assertThat(browser.texts(".entry strong")).containsExactly("charted");
  }

  @Test
  void anUndoTakesBackWhatItPreviewedOrSaysWhyNot() {
    ui.write("mistake", "update film set title = 'Wrong' where id = 4");
    open("?app=mistake");
    browser.click("button", "Undo selection");
    browser.await("#dialog", "Takes back 1 operation");
    assertThat(browser.texts("#dialog ins")).containsExactly("The quick brown fox");

    ui.write("mistake", "update film set title = 'Later' where id = 5");
    browser.click("[data-apply]", "Undo");
    browser.await("#dialog", "Undid 1 operation");
    assertThat(List.of(title(4), title(5))).containsExactly("The quick brown fox", "Later");

    ui.write("other", "update film set title = 'Theirs' where id = 5");
    open("?app=mistake");
    browser.press("u");
    browser.click("[data-apply]", "Undo");
    browser.await("#dialog", "Refused, and nothing was changed");
    assertThat(browser.text("#dialog")).contains("film", "id=5");
    assertThat(title(5)).isEqualTo("Theirs");
  }

  @Test
  void aResetRefusesWhatItHasNotPreviewed() {
    open("marks");
    browser.press("m", "9 lives", Keys.ENTER);
    browser.await("#marking", "starts with a letter");
    browser.press(Keys.ESCAPE);
    browser.click("[data-open=marking]", "");
    browser.press("clean", Keys.ENTER);
    browser.await(".marks", "clean");
    ui.write("trial", "update film set title = 'Trial' where id = 6");

    browser.click(".marks button", "Reset");
    browser.await("#dialog", "Takes back 1 operation");
    ui.write("unseen", "update film set title = 'Unseen' where id = 7");
    browser.click("[data-apply]", "Reset");
    browser.await("#dialog", "after the preview");
    assertThat(List.of(title(6), title(7))).containsExactly("Trial", "Unseen");

    browser.click("#dialog button", "Preview again");
    browser.await("#dialog", "Takes back 2 operations");
    browser.click("[data-apply]", "Reset");
    browser.await("#dialog", "Took back 2 operations");
    assertThat(List.of(title(6), title(7))).containsOnly("The quick brown fox");
  }

  @Test
  void markupInARowStaysTextOnThePageAndInItsExport() throws IOException {
    String markup = "</div><img id=planted src=x onerror=\"document.title=1\">&amp;{{title}}";
    ui.write("<b id=planted>", "update film set title = '" + markup + "' where id = 8");
    open("?row=id%3D8");
    assertThat(browser.texts(".pane ins")).containsExactly(markup);
    assertThat(browser.texts(".entry strong")).containsExactly("<b id=planted>");
    assertThat(browser.driver.findElements(By.id("planted"))).isEmpty();

    browser.press("e");
    browser.click(".pane button", "Download HTML");
    Waiting.until("the download", () -> !downloads().isEmpty());
    browser.driver.get(downloads().get(0).toUri().toString());
    assertThat(browser.texts("ins")).containsExactly(markup);
    assertThat(browser.driver.findElements(By.cssSelector("#planted, script, link, [src]")))
        .isEmpty();
    assertThat(browser.text("body")).doesNotContain("The end.");
    browser.click("summary", "All");
    assertThat(browser.text("body")).contains("The end.");
  }

  private static List<Path> downloads() throws IOException {
    try (Stream<Path> files = Files.list(dir)) {
      return files.filter(file -> file.toString().endsWith(".html")).toList();
    }
  }

  @Test
  void aDatabaseWithoutHistoryIsLiveAndSaysWhatItLacks() {
    open("");
    browser.click(".databases a", "stream");
    browser.await(".hint", "stores no history");
    browser.await(".list", "No changes yet");

    ui.streamed.execute("insert into event values (1, 'streamed')");
    browser.await(".pane", "streamed");
    assertThat(browser.texts("[data-preview], [data-open=marking]")).isEmpty();
    browser.press("2");
    browser.await("main", "Past rows need a stored history");
  }

  @Test
  void theKeyboardIsEnoughAtHalfWidthAndInTheDark() {
    ui.write("keys", "insert into ticket values (4)");
    ui.write("keys", "insert into ticket values (5)");
    Dimension size = browser.driver.manage().window().getSize();
    browser.driver.manage().window().setSize(new Dimension(640, 800));
    try {
      open("?app=keys");
      assertThat(browser.texts(".pane")).isEmpty();
      browser.press("j", "j", Keys.ENTER);
      browser.await(".pane", "id = 4");
      assertThat(browser.texts(".list")).isEmpty();
      assertThat(browser.driver.executeScript("return document.body.scrollWidth <= innerWidth"))
          .isEqualTo(true);
      browser.press(Keys.ESCAPE);
      browser.await(".list", "keys");

      String light = browser.driver.findElement(By.tagName("body")).getCssValue("background-color");
      browser.press("t");
      browser.driver.navigate().refresh();
      assertThat(browser.driver.findElement(By.tagName("body")).getCssValue("background-color"))
          .isNotEqualTo(light);
    } finally {
      browser.driver.manage().window().setSize(size);
    }
  }

  @Test
  void itSaysWhenTheServerIsGoneAndCatchesUp() {
    open("?app=meanwhile");
    browser.driver.executeCdpCommand("Network.enable", Map.of());
    browser.driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of("*")));
    try {
      browser.await("#trouble", "start it again");
      ui.write("meanwhile", "insert into ticket values (6)");
    } finally {
      browser.driver.executeCdpCommand("Network.setBlockedURLs", Map.of("urls", List.of()));
    }
    browser.await(".entry", "meanwhile");
    browser.await(".pane", "id = 6");
    assertThat(browser.text("#live")).isEqualTo("Live");
  }

  /** The other site is on the same host, which shares cookies, and even knows the token. */
  @Test
  void anotherSiteCanNeitherReadNorWrite() throws IOException {
    List<String> leaked = new CopyOnWriteArrayList<>();
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          Stream.of("Cookie", "Referer")
              .map(exchange.getRequestHeaders()::getFirst)
              .filter(
                  value ->
                      value != null && !exchange.getRequestURI().getPath().equals("/favicon.ico"))
              .forEach(leaked::add);
          byte[] page = "<!doctype html><h1>Other</h1>".getBytes(UTF_8);
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    other.start();
    try {
      open("");
      URI site = URI.create("http://127.0.0.1:" + other.getAddress().getPort() + "/");
      browser.driver.executeScript("location = arguments[0]", site.toString());
      browser.await("h1", "Other");

      Object read =
          browser.driver.executeAsyncScript(
              """
              const [base, done] = arguments;
              const frame = Object.assign(document.createElement('iframe'), {src: base});
              Promise.allSettled([
                fetch(base + 'parts/list').then(response => response.text()),
                fetch(base + 'mark?name=planted', {method: 'POST', mode: 'no-cors'}),
                new Promise(loaded => { frame.onload = loaded; document.body.append(frame); }),
              ]).then(results => done(results[0].status));
              """,
              ui.address.toString());

      assertThat(read).isEqualTo("rejected");
      assertThat(leaked).isEmpty();
      browser.driver.switchTo().frame(0);
      assertThat(browser.driver.findElements(By.className("brand"))).isEmpty();
      browser.driver.switchTo().defaultContent();
      open("marks");
      assertThat(browser.text("main")).contains("Marks").doesNotContain("planted");
    } finally {
      other.stop(0);
    }
  }
}

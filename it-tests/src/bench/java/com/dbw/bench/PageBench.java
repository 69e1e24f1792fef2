package com.dbw.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dbw.it.support.DatabaseTest;
import com.dbw.it.support.Programs;
import com.dbw.it.support.Waiting;
import com.dbw.it.web.Chromium;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The web page in Chromium, on the history of {@link HistoryBench}. Times are the browser's. */
class PageBench extends DatabaseTest {
  private static final int ROUNDS = 5;
  private static final int COMMITS = 20;

  /** Returns the milliseconds since navigation began, and since 1970, once a selector matches. */
  private static final String WHEN =
      """
      const selector = arguments[0];
      window.seen = new Promise(found => {
        const look = () => document.querySelector(selector) && found([performance.now(), Date.now()]);
        new MutationObserver(look).observe(document, {subtree: true, childList: true, attributes: true});
        look();
      });
      """;

  private static final String LOADED = "body:has(.entry):has(.run):has(.chart)";

  @TempDir Path dir;
  private Chromium browser;
  private URI address;

  @Test
  void opensAndStaysLive() throws Exception {
    HistoryBench.fill(db);
    Programs.run(List.of(WatchProcess.launcher().toString(), "log", db.url(), "-l", "1"))
        .succeeded();
    Process ui =
        new ProcessBuilder(
                WatchProcess.launcher().toString(),
                "ui",
                db.url(),
                "--keep",
                "--no-open",
                "--port",
                "0")
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try (Chromium chromium = new Chromium(dir);
        BufferedReader out =
            new BufferedReader(new InputStreamReader(ui.getInputStream(), UTF_8))) {
      browser = chromium;
      browser.driver.manage().timeouts().scriptTimeout(Duration.ofMinutes(2));
      address = URI.create(out.readLine());
      measure();
    } finally {
      ui.destroy();
      ui.waitFor();
    }
  }

  private void measure() throws Exception {
    String size = "%,d operations".formatted(HistoryBench.OPERATIONS);
    Figures.within("The page opens on " + size + ", the first time", "ms", opening(), 1000);
    Figures.within(
        "The page opens again", "ms", Figures.medians(ROUNDS, List.of(this::opening)).get(0), 1000);

    List<Double> delays = new ArrayList<>();
    for (int i = 0; i < COMMITS; i++) {
      Thread.sleep(300); // Commits in quick succession are shown in batches.
      delays.add(arrival("update rare set name = name || '.'"));
    }
    Figures.within("From a commit to the page", "ms", Figures.median(delays), 100);

    Figures.note(
        "From the commit of %,d rows to the page".formatted(HistoryBench.OPERATIONS / 2),
        "ms",
        arrival("update item set name = 'changed'"));
    Figures.note(
        "The next commit, right after it", "ms", arrival("update rare set name = 'after'"));
    Figures.within("The page opens meanwhile", "ms", opening(), 1000);

    Path script =
        Files.writeString(
            dir.resolve("script.sql"),
            "\\set id random(1, 100000)\nupdate account set balance = balance + 1 where id = :id;\n");
    Future<Programs.Outcome> pgbench =
        Waiting.background(
            () ->
                Programs.run(
                    db.server(),
                    "pgbench",
                    "-n",
                    "-c",
                    "2",
                    "-T",
                    "15",
                    "-f",
                    script.toString(),
                    db.url()));
    browser.await(".entry", "pgbench");
    Figures.within(
        "The page opens under pgbench",
        "ms",
        Figures.medians(ROUNDS, List.of(this::opening)).get(0),
        1000);
    pgbench.get().succeeded();
    Figures.note(
        "The next commit, right after pgbench", "ms", arrival("update rare set name = 'last'"));
  }

  private double opening() {
    browser.driver.get("about:blank");
    browser.driver.get(address.toString());
    browser.driver.executeScript(WHEN, LOADED);
    return seen(0);
  }

  /**
   * Returns the time from just before a statement's commit until its transaction is in the list.
   */
  private double arrival(String sql) throws Exception {
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute(sql);
      try (var id = statement.executeQuery("select pg_current_xact_id()")) {
        id.next();
        browser.driver.executeScript(WHEN, ".entry[data-tx='" + id.getString(1) + "']");
      }
      long start = System.currentTimeMillis();
      connection.commit();
      return seen(1) - (double) start;
    }
  }

  private double seen(int clock) {
    String script = "window.seen.then(times => arguments[1](times[arguments[0]]))";
    return ((Number) browser.driver.executeAsyncScript(script, clock)).doubleValue();
  }
}

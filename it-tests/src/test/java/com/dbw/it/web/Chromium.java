package com.dbw.it.web;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.dbw.it.support.Waiting;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** A headless browser from the PATH. Since both programs are named, Selenium downloads nothing. */
public final class Chromium implements AutoCloseable {
  private static final Optional<File> BROWSER =
      onPath("chromium", "chromium-browser", "google-chrome");
  private static final Optional<File> DRIVER = onPath("chromedriver");

  public final ChromeDriver driver;

  public Chromium(Path downloads) {
    assumeTrue(isInstalled(), "These tests need chromium and chromedriver on the PATH.");
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(BROWSER.orElseThrow())
            .setExperimentalOption(
                "prefs", Map.of("download.default_directory", downloads.toString()))
            .addArguments(
                "--headless",
                "--window-size=1400,1000",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if ("root".equals(System.getProperty("user.name"))) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root without it
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(DRIVER.orElseThrow()).build(),
            options);
  }

  static boolean isInstalled() {
    return BROWSER.isPresent() && DRIVER.isPresent();
  }

  private static Optional<File> onPath(String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .map(Path::toFile)
        .findFirst();
  }

  public void open(URI base, String path) {
    driver.get(base + path);
    awaitIdle();
  }

  void awaitIdle() {
    Waiting.until("the page has loaded", () -> texts("[aria-busy]").isEmpty());
  }

  /** Returns the visible text of each element that matches, with white space reduced. */
  @SuppressWarnings("unchecked")
  List<String> texts(String selector) {
    return (List<String>)
        driver.executeScript(
            """
            return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())
              .map(each => (each.innerText ?? '').replace(/\\s+/g, ' ').trim());
            """,
            selector);
  }

  String text(String selector) {
    return String.join(" ", texts(selector));
  }

  public void await(String selector, String text) {
    try {
      Waiting.until(selector + " shows " + text, () -> text(selector).contains(text));
    } catch (RuntimeException e) {
      throw new AssertionError("The page shows: " + text("body"), e);
    }
  }

  /** Clicks the first element that matches and has a text, as soon as there is one. */
  void click(String selector, String text) {
    Waiting.until(
        "a click on " + selector + " " + text,
        () -> {
          try {
            var found =
                driver.findElements(By.cssSelector(selector)).stream()
                    .filter(each -> each.isDisplayed() && each.getText().contains(text))
                    .findFirst();
            found.ifPresent(each -> each.click());
            return found.isPresent();
          } catch (StaleElementReferenceException replacedMeanwhile) {
            return false;
          }
        });
  }

  void press(CharSequence... keys) {
    new Actions(driver).sendKeys(keys).perform();
  }

  @Override
  public void close() {
    driver.quit();
  }
}

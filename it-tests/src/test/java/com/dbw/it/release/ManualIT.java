package com.dbw.it.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.dbw.config.ConfigFile;
import com.dbw.it.support.CliTest;
import com.dbw.it.support.DbwProcess;
import com.dbw.it.support.Json;
import com.dbw.it.support.Waiting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the examples of the manual's general pages. Each other page has a test beside its feature's.
 */
class ManualIT extends CliTest {
  private static final Path ROOT = DbwProcess.jar().resolveSibling("../..").normalize();

  @ParameterizedTest
  @ValueSource(
      strings = {"README.md", "docs/configuration.md", "docs/watching.md", "docs/snapshots.md"})
  void eachCommandWorks(String page) throws IOException {
    db.execute(
        "create table film (id int primary key, cost numeric, fulltext text, updated_at date)",
        "create table rental (id int primary key)",
        "create schema billing",
        "create table billing.log (id int)",
        "create table billing.account (password text)",
        "insert into film values (1, 1)",
        "insert into rental values (1)");
    Files.writeString(
        dir.resolve("shop.yml"),
        localised(found("docs/configuration.md", "(?s)```yaml\n(.*?)```").get(0)));
    Map<String, String> environment =
        Map.of("SHOP_PASSWORD", db.password(), "PGPASSWORD", db.password());
    List<String> commands =
        found(
            page,
            "(?m)^(?:\\./)?dbw ((?:-|postgresql|'jdbc|mark|run|undo|status|purge).*?)(?: +#.*)?$");

    assertThat(commands).isNotEmpty();
    for (String command : commands) {
      try (DbwProcess dbw = DbwProcess.start(dir, environment, words(localised(command)))) {
        Waiting.until(
            command,
            () -> dbw.err().contains("Ctrl-C stops") || ProcessHandle.of(dbw.pid()).isEmpty());

        assertThat(dbw.interrupt().status()).as("%s: %s", command, dbw.err()).isZero();
      }
      db.execute("update film set cost = cost + 1");
    }
  }

  @Test
  void theWalkThroughShowsWhatHappens() throws IOException {
    String step = "(?m)^\\$ (.*\\n(?:(?!\\$ |```).*\\n)*)";
    Map<String, String> environment = Map.of("DATABASE_URL", db.url());
    List<String> steps = found("docs/walk-through.md", step);

    assertThat(steps).isNotEmpty();
    for (String text : steps) {
      List<String> lines = text.lines().toList();
      String[] words = words(lines.get(0).replace("$DATABASE_URL", db.url()));
      String[] arguments = Arrays.copyOfRange(words, 1, words.length);
      String output = "";
      switch (words[0]) {
        case "export" -> {}
        case "cat" -> output = Files.readString(dir.resolve(arguments[0]));
        case "dbw" -> {
          DbwProcess.Result result = DbwProcess.run(dir, environment, arguments);
          assertThat(result.status()).as("%s", result).isEqualTo(text.contains("differ") ? 1 : 0);
          output = result.out() + result.err();
        }
        default -> db.execute(words[words.length - 1]); // psql's -c
      }
      String shown = String.join("\n", lines.subList(1, lines.size()));
      assertThat(untimed(output).replace(db.owner(), "app").replace(db.name(), "shop"))
          .as(lines.get(0))
          .contains(untimed(shown).replace("app (psql)", "app (PostgreSQL JDBC Driver)"));
    }
  }

  private static String untimed(String text) {
    return text.replaceAll("\\d{4}-\\d\\d-\\d\\d [\\d:.]+", "TIME");
  }

  @Test
  void theSchemaHasTheKeysThatAConfigHas() throws IOException {
    Map<?, ?> sections =
        (Map<?, ?>)
            Json.object(Files.readString(ROOT.resolve("docs/config.schema.json")))
                .get("properties");

    assertThat(keysOf("hello")).containsExactlyInAnyOrderElementsOf(names(sections));
    for (String section : List.of("database", "settings")) {
      Map<?, ?> keys = (Map<?, ?>) ((Map<?, ?>) sections.get(section)).get("properties");
      String other = section.equals("database") ? "" : "database: {type: x}\n";
      assertThat(keysOf(other + section + ": hello"))
          .containsExactlyInAnyOrderElementsOf(names(keys));
    }
  }

  @Test
  void everyLinkLeadsToAFileAndItsHeading() throws IOException {
    List<Path> pages = new ArrayList<>();
    for (Path folder : List.of(ROOT, ROOT.resolve("docs"))) {
      try (Stream<Path> files = Files.list(folder)) {
        files.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
      }
    }
    for (Path page : pages) {
      for (String link : found(page.toString(), "]\\((?!http)([^)]+)")) {
        String[] parts = link.split("#", 2);
        Path file = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        assertThat(file).as("a link in %s", page).exists();
        if (parts.length == 2) {
          assertThat(anchors(file)).as("%s in %s", link, page).contains(parts[1]);
        }
      }
    }
  }

  /** Returns the anchors that GitHub gives a page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return found(page.toString(), "(?m)^#+ (.*)").stream()
        .map(text -> text.toLowerCase(Locale.ROOT).replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  /** dbw lists a section's keys when it finds plain text in their place. */
  private List<String> keysOf(String config) throws IOException {
    Path file = Files.writeString(dir.resolve("keys.yml"), config);
    String message = catchThrowable(() -> ConfigFile.read(file, Map.of())).getMessage();
    return List.of(message.replaceAll(".*Its keys are |\\.$", "").split(", ", -1));
  }

  private static List<String> names(Map<?, ?> map) {
    return map.keySet().stream().map(String::valueOf).toList();
  }

  private String localised(String text) {
    String server = db.server().host() + ":" + db.port() + "/" + db.name();
    return text.replace("app@localhost/shop", db.owner() + "@" + server)
        .replace("localhost/shop?user=app", server + "?user=" + db.owner())
        .replace("name: shop", "name: " + db.name())
        .replace("host: localhost", "host: " + db.server().host())
        .replace("port: 5432", "port: " + db.port())
        .replace("user: app", "user: " + db.owner());
  }

  private String[] words(String command) {
    return Pattern.compile("'[^']*'|\"[^\"]*\"|\\S+")
        .matcher(command)
        .results()
        .map(word -> word.group().replaceAll("^['\"]|['\"]$", ""))
        .map(word -> word.equals("psql") ? db.server().tool("psql").toString() : word)
        .toArray(String[]::new);
  }

  private static List<String> found(String page, String regex) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(ROOT.resolve(page)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}

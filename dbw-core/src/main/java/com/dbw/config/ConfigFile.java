package com.dbw.config;

import com.dbw.UsageException;
import com.dbw.internal.text.Names;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.Node;

/** The keys of a config file, and what they mean. */
public final class ConfigFile {
  private static final List<String> SECTIONS = List.of("database", "settings", "tables", "queries");
  private static final List<String> QUERY = List.of("name", "sql", "key");
  private static final List<String> DATABASE =
      List.of(
          "name",
          "type",
          "host",
          "port",
          "connectionString",
          "schema",
          "user",
          "password",
          "driverPath",
          "capture");
  private static final List<String> SETTINGS =
      List.of(
          "operationsLimit",
          "operationsMinimum",
          "historyLimit",
          "tableNamesRegex",
          "ignoreColumns",
          "maskColumns");
  private static final long DEFAULT_MINIMUM = 100;

  private ConfigFile() {}

  /**
   * Reads a config file.
   *
   * @param environment where a value of the form <code>${NAME}</code> is looked up
   * @throws com.dbw.UsageException with file, line and remedy
   */
  public static Target read(Path file, Map<String, String> environment) {
    String text = TextFile.read(file);
    Node document = YamlFile.parse(file, text);
    try {
      return target(file, new Section(file, environment, "a config", document, SECTIONS));
    } catch (UsageException e) {
      throw YamlFile.withNoBreakSpace(e, text);
    }
  }

  /** Tells a config from other YAML files at a glance. One that cannot be read may be a config. */
  public static boolean hasDatabaseSection(Path file) {
    try {
      return Pattern.compile("(?im)^[\"']?database[\"']?\\h*:").matcher(TextFile.read(file)).find();
    } catch (UsageException e) {
      return file.toFile().length() <= TextFile.MOST_BYTES; // a package manager's lock file is not
    }
  }

  private static Target target(Path file, Section root) {
    if (!root.has("database")) {
      throw root.error("database", "'database:' is missing, or nothing is indented below it.");
    }
    Section database = root.section("database", DATABASE);
    Section settings = root.section("settings", SETTINGS);
    boolean regex = settings.flag("tableNamesRegex");
    return new Target(
        file,
        database(file, database),
        CaptureMode.valueOf(
            database.choice("capture", "trigger", "logical", "wal").toUpperCase(Locale.ROOT)),
        new TableList(
            root.list("tables", (text, origin) -> TableList.Entry.parse(text, regex, origin))),
        columns(settings, "ignoreColumns"),
        columns(settings, "maskColumns"),
        retention(settings),
        queries(root),
        settings.size("historyLimit"));
  }

  private static ColumnList columns(Section settings, String key) {
    List<String> entries = settings.list(key, (text, origin) -> text);
    try {
      return new ColumnList(entries);
    } catch (UsageException e) {
      throw settings.error(key, String.valueOf(e.getMessage()));
    }
  }

  /** Returns a sentence, with a leading space, that says what an unknown key was meant to be. */
  static String adviceFor(String key, List<String> validHere) {
    for (String section : List.of("settings", "database")) {
      List<String> found = Names.matching(key, section.equals("settings") ? SETTINGS : DATABASE);
      if (!found.isEmpty()) {
        return " '%s' belongs one level below '%s:'.".formatted(found.get(0), section);
      }
    }
    return Names.suggestion(key, validHere);
  }

  private static List<Query> queries(Section root) {
    Map<String, Query> byName = new LinkedHashMap<>();
    for (Section item : root.sections("queries", QUERY)) {
      Query query = query(item);
      if (byName.put(query.name(), query) != null) {
        throw item.error(
            "name", "two queries are called '%s'. Rename one.".formatted(query.name()));
      }
    }
    return List.copyOf(byName.values());
  }

  private static Query query(Section item) {
    String name = item.text("name");
    String sql = item.text("sql");
    if (name == null || sql == null) {
      throw item.error("name", "a query needs 'name' and 'sql'. Add the one that is missing.");
    }
    List<String> key =
        item.isList("key")
            ? item.list("key", (text, origin) -> text)
            : Stream.ofNullable(item.text("key"))
                .flatMap(text -> Stream.of(text.split("\\h*,\\h*")))
                .toList();
    try {
      return new Query(name, sql, key);
    } catch (UsageException e) {
      throw item.error("sql", String.valueOf(e.getMessage()));
    }
  }

  private static DatabaseConfig database(Path file, Section section) {
    if (!section.has("type") && !section.has("connectionString")) {
      throw section.error("type", "'type' is missing from 'database'. Add the kind of database.");
    }
    Long port = section.number("port", 1, 65535);
    return new DatabaseConfig(
        section.text("name"),
        section.text("type"),
        section.text("host"),
        port == null ? null : port.intValue(),
        section.text("connectionString"),
        section.text("schema"),
        section.text("user"),
        section.verbatim("password"),
        driverPath(file, section));
  }

  private static @Nullable Path driverPath(Path file, Section section) {
    String text = section.text("driverPath");
    if (text == null) {
      return null;
    }
    try {
      Path jar = file.toAbsolutePath().resolveSibling(text);
      if (Files.isRegularFile(jar)) {
        return jar;
      }
      throw section.error(
          "driverPath", "there is no file %s. Give the path of a jar.".formatted(jar));
    } catch (InvalidPathException e) {
      throw section.error(
          "driverPath", "not a path (%s). Give the path of a jar.".formatted(e.getReason()));
    }
  }

  private static @Nullable Retention retention(Section settings) {
    Long limit = settings.number("operationsLimit", 1, Long.MAX_VALUE);
    Long minimum = settings.number("operationsMinimum", 0, Long.MAX_VALUE);
    if (limit == null) {
      return null;
    }
    if (minimum != null && minimum > limit) {
      throw settings.error(
          "operationsMinimum",
          "operationsMinimum (%d) is above operationsLimit (%d). Lower it."
              .formatted(minimum, limit));
    }
    return new Retention(limit, minimum != null ? minimum : Math.min(DEFAULT_MINIMUM, limit / 2));
  }
}

package com.dbw.internal.connection;

import com.dbw.MissingJarException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.internal.text.Names;
import com.dbw.spi.Dialect;
import com.dbw.spi.Resources;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The dialects that a class loader offers. */
final class Dialects {
  private final Map<String, Dialect> byType = new TreeMap<>();

  Dialects(ClassLoader loader) {
    try {
      for (Dialect dialect : ServiceLoader.load(Dialect.class, loader)) {
        Dialect other = byType.put(dialect.type(), dialect);
        if (other != null) {
          throw new UsageException(
              "Both %s and %s are dialects of type '%s'. Remove one of their jars."
                  .formatted(
                      other.getClass().getName(), dialect.getClass().getName(), dialect.type()));
        }
      }
    } catch (ServiceConfigurationError | LinkageError e) {
      throw new UsageException(
          "A dialect cannot be loaded (%s). Check that its jar is made for this version of dbw."
              .formatted(e.getMessage()),
          e);
    }
  }

  /** Returns the dialect for a config's type, else for its URL. */
  Dialect find(DatabaseConfig config) {
    String type = config.type();
    if (type == null) {
      return forUrl(String.valueOf(config.connectionString()));
    }
    List<String> found = Names.matching(type, byType.keySet());
    Dialect dialect = found.isEmpty() ? null : byType.get(found.get(0));
    if (dialect == null) {
      throw missing(
          "Unknown database type '%s'.%s".formatted(type, Names.suggestion(type, byType.keySet())),
          type);
    }
    return dialect;
  }

  /** Tells whether any dialect accepts a URL. */
  boolean anyAccepts(String url) {
    return byType.values().stream().anyMatch(dialect -> dialect.accepts(url));
  }

  private Dialect forUrl(String url) {
    List<Dialect> found = byType.values().stream().filter(each -> each.accepts(url)).toList();
    if (found.size() == 1) {
      return found.get(0);
    }
    String scheme = url.replaceFirst("(?s)^((jdbc:)?\\w*:?).*", "$1"); // the rest may be secret
    if (found.isEmpty()) {
      throw missing("No dialect takes a URL that starts with '%s'.".formatted(scheme), scheme);
    }
    List<String> names =
        found.stream().map(each -> each.type() + " (" + each.getClass().getName() + ")").toList();
    throw new UsageException(
        "The dialects %s each take a URL that starts with '%s'. Choose one with 'type' in a config, or remove a jar."
            .formatted(String.join(" and ", names), scheme));
  }

  /** Each line of artifacts.txt has the start of a type or URL scheme, and its dialect. */
  private UsageException missing(String problem, String typeOrScheme) {
    String kind = typeOrScheme.toLowerCase(Locale.ROOT).replaceFirst("^jdbc:", "");
    String remedy =
        Resources.text(Dialects.class, "artifacts.txt")
            .lines()
            .map(line -> line.split(" ", 2))
            .filter(known -> kind.startsWith(known[0]))
            .map(known -> "Add the Maven artifact " + known[1] + ".")
            .findFirst()
            .orElse("For another, add the Maven artifact of its dialect.");
    String installed = byType.isEmpty() ? "none" : String.join(", ", byType.keySet());
    return MissingJarException.of(problem + " Installed: " + installed + ".", remedy, null);
  }
}

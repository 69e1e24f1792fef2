package com.dbw.internal.connection;

import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.internal.text.Names;
import com.dbw.spi.Dialect;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** The dialects that a class loader offers. */
public final class Dialects {
  private final Map<String, Dialect> byType = new TreeMap<>();

  public Dialects(ClassLoader loader) {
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
  public Dialect find(DatabaseConfig config) {
    String type = config.type();
    if (type == null) {
      return forUrl(String.valueOf(config.connectionString()));
    }
    List<String> found = Names.matching(type, byType.keySet());
    Dialect dialect = found.isEmpty() ? null : byType.get(found.get(0));
    if (dialect == null) {
      throw new UsageException(
          "Unknown database type '%s'.%s %s"
              .formatted(type, Names.suggestion(type, byType.keySet()), installed()));
    }
    return dialect;
  }

  /** Tells whether any dialect accepts a URL. */
  boolean accepts(String url) {
    return byType.values().stream().anyMatch(dialect -> dialect.accepts(url));
  }

  /** Returns the dialect that accepts a URL. */
  public Dialect forUrl(String url) {
    return byType.values().stream()
        .filter(dialect -> dialect.accepts(url))
        .findFirst()
        .orElseThrow(
            () ->
                new UsageException(
                    // Only the scheme is safe to show.
                    "No dialect takes a URL that starts with '%s'. %s"
                        .formatted(
                            url.replaceFirst("(?s)^((jdbc:)?\\w*:?).*", "$1"), installed())));
  }

  private String installed() {
    return "Installed: %s. For another, add its jar to the class path or name it in driverPath."
        .formatted(byType.isEmpty() ? "none" : String.join(", ", byType.keySet()));
  }
}

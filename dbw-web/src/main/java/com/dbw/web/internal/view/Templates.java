package com.dbw.web.internal.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.Template;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/** The Mustache templates, which escape every value that they are given. Thread-safe. */
public final class Templates {
  private final Mustache.Compiler compiler =
      Mustache.compiler()
          .nullValue("")
          .emptyStringIsFalse(true)
          .withLoader(name -> new StringReader(source(name)));
  private final Map<String, Template> compiled = new ConcurrentHashMap<>();

  /** Fills a template. */
  public String render(String name, Object model) {
    return template(name).execute(model);
  }

  /** Fills a template, and writes the result as it goes. */
  public void render(String name, Object model, Writer out) {
    template(name).execute(model, out);
  }

  /** Returns a style sheet, a script or an image. */
  public static String asset(String name) {
    return resource("assets/" + name);
  }

  private Template template(String name) {
    return compiled.computeIfAbsent(name, unused -> compiler.compile(source(name)));
  }

  /** Without the line breaks and indents of the file, which would show inside a value. */
  private static String source(String name) {
    return resource("templates/" + name + ".html").replaceAll("\\R *", "");
  }

  private static String resource(String path) {
    try (InputStream in = Templates.class.getResourceAsStream("/com/dbw/web/" + path)) {
      return new String(Objects.requireNonNull(in, path).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

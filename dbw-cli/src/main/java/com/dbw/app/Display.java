package com.dbw.app;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Output;
import com.dbw.Scripts;
import com.dbw.Session;
import com.dbw.Source;
import com.dbw.Summary;
import com.dbw.UsageException;
import com.dbw.feed.View;
import com.dbw.render.JsonFormat;
import com.dbw.render.LineFormat;
import com.dbw.render.MarkdownFormat;
import com.dbw.render.Style;
import com.dbw.render.TextFormat;
import com.dbw.web.HtmlFormat;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Reads the flags that say how changes look, and makes the output for them. */
final class Display {
  private final Console console;
  private final Arguments arguments;
  private final Format format;
  private final Color color;
  private final int columnWidth;
  private final int rowWidth;
  private final Duration pause;

  enum Format {
    TEXT,
    LINE,
    JSON,
    MARKDOWN,
    HTML,
    REDO,
    UNDO
  }

  private enum Plain {
    TEXT,
    JSON
  }

  private enum Color {
    AUTO,
    ALWAYS,
    NEVER
  }

  /**
   * Where the changes come from.
   *
   * @param numbered whether --no can show them again, so that a long run may be folded
   * @param live whether the feed has no end
   */
  record Origin(
      boolean severalDatabases, boolean numbered, boolean live, Supplier<Scripts> scripts) {

    static Origin of(Session session, boolean live) {
      return new Origin(session.targetCount() > 1, session.isNumbered(), live, session::scripts);
    }
  }

  /** Checks the flags, so that a bad one is found before any database is touched. */
  Display(Arguments arguments, Console console) {
    Style plain = Style.plain();
    this.console = console;
    this.arguments = arguments;
    this.format = arguments.choice(Flag.FORMAT, Format.class).orElse(Format.TEXT);
    this.color = arguments.choice(Flag.COLOR, Color.class).orElse(Color.AUTO);
    this.columnWidth = arguments.number(Flag.COLUMN_WIDTH, 1, plain.columnWidth());
    this.rowWidth = arguments.number(Flag.ROW_WIDTH, 1, plain.rowWidth());
    this.pause = Duration.ofMillis(arguments.number(Flag.PAUSE, 0, (int) plain.pause().toMillis()));
    if (arguments.has(Flag.UNMASK) && !isReport() && !arguments.has(RunSnapshot.EXPECT)) {
      throw new UsageException(
          "--unmask goes with --format markdown or html, or with --expect. Other formats mask only what you name.");
    }
    if (isForPeople()) {
      // Loads a native library while the caller connects.
      var unused = CompletableFuture.runAsync(() -> Screen.outIsTerminal());
    }
  }

  boolean isText() {
    return format == Format.TEXT;
  }

  private boolean isForPeople() {
    return format == Format.TEXT || format == Format.LINE;
  }

  /** Tells whether the format is one document, which is made to be shared. */
  boolean isReport() {
    return format == Format.MARKDOWN || format == Format.HTML;
  }

  boolean isUndo() {
    return format == Format.UNDO;
  }

  boolean isSql() {
    return format == Format.REDO || format == Format.UNDO;
  }

  /** Returns the view that the flags ask for, with whole rows if the format is SQL. */
  View view() {
    View view = Views.of(arguments);
    if (isReport()) {
      return Views.shared(view, arguments);
    }
    return isSql() ? view.whole() : view;
  }

  /**
   * Returns the format's output. Notices go to standard error, in their place, unless it shows them
   * to people itself.
   */
  Output open(Origin origin) {
    Output output =
        switch (format) {
          case TEXT -> new TextFormat(console.out(), style(origin));
          case LINE -> new LineFormat(console.out(), style(origin));
          case JSON -> new JsonFormat(console.out(), arguments.has(Flag.QUERY));
          case MARKDOWN -> new MarkdownFormat(console.out(), arguments.has(Flag.NO_FOLD));
          case HTML -> new HtmlFormat(console.out(), arguments.has(Flag.NO_FOLD));
          case REDO -> script(origin, Scripts.Direction.REDO);
          case UNDO -> script(origin, Scripts.Direction.UNDO);
        };
    return new ForwardingOutput(output) {
      @Override
      public void notice(Notice notice) {
        super.notice(notice);
        flush();
        if (notice.kind() != Notice.Kind.SCHEMA || !isForPeople()) {
          console.tell(notice);
        }
      }
    };
  }

  private Output script(Origin origin, Scripts.Direction direction) {
    Scripts scripts = origin.scripts.get();
    return origin.live
        ? scripts.perTransaction(
            console.out(), direction, refusal -> console.tell("No script. " + refusal.reason()))
        : scripts.single(console.out(), direction);
  }

  /** Says what is watched, once a live feed is about to run. */
  void announce(Session session) {
    announce(session, isReport() ? "Ctrl-C stops, and writes the report" : "Ctrl-C stops", console);
  }

  static void announce(Session session, String end, Console console) {
    for (Source source : session.sources()) {
      console.tell(
          "%s: Watching %s. %s.".formatted(source.database().name(), source.subject(), end));
    }
  }

  /** Shows counts per table: below the text format, and beside the others. */
  void summarize(Summary summary, Origin origin) {
    if (format == Format.TEXT) {
      TextFormat text = new TextFormat(console.out(), style(origin));
      text.summary(summary);
      text.flush();
    } else {
      console.tell(summary.toString());
    }
  }

  /** Reads {@link Flag#TEXT_OR_JSON}. */
  static boolean isJson(Arguments arguments) {
    return arguments.choice(Flag.TEXT_OR_JSON, Plain.class).orElse(Plain.TEXT) == Plain.JSON;
  }

  /** Returns the style for a format that wraps no line. */
  static Style unwrapped(Arguments arguments, int columnWidth, boolean severalDatabases) {
    Style plain = Style.plain();
    boolean colored = isColored(arguments.choice(Flag.COLOR, Color.class).orElse(Color.AUTO));
    return new Style(
        columnWidth,
        plain.rowWidth(),
        plain.pause(),
        false,
        colored,
        false,
        severalDatabases,
        plain.zone());
  }

  private static boolean isColored(Color color) {
    return color == Color.AUTO
        ? Screen.outIsTerminal()
            && System.getenv().getOrDefault("NO_COLOR", "").isEmpty()
            && !"dumb".equals(System.getenv("TERM"))
        : color == Color.ALWAYS;
  }

  private Style style(Origin origin) {
    boolean terminal = Screen.outIsTerminal();
    return new Style(
        columnWidth,
        arguments.has(Flag.ROW_WIDTH)
            ? rowWidth
            : Math.min(rowWidth, Screen.width().orElse(rowWidth)),
        pause,
        arguments.has(Flag.VERBOSE),
        isColored(color),
        terminal && origin.numbered && !arguments.has(Flag.NO_FOLD),
        origin.severalDatabases,
        Style.plain().zone());
  }
}

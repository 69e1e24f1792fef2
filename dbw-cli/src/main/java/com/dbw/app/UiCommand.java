package com.dbw.app;

import com.dbw.Feed;
import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.web.WebServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** {@code dbw ui}: a watch whose output is a web page. It starts and ends as a watch does. */
final class UiCommand implements Command {
  static final Flag PORT = Flag.of("port", "N", "The page's port; default 4329, or any if taken");
  static final Flag NO_OPEN = Flag.of("no-open", null, "Print the address, and open no browser");
  private static final int HIGHEST_PORT = 65_535;

  @Override
  public String name() {
    return "ui";
  }

  @Override
  public String operands() {
    return "TARGET";
  }

  @Override
  public String summary() {
    return "Opens the history in a browser, live: search, share, take back.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(PORT, NO_OPEN, Flag.TABLES, Flag.IGNORE, Flag.MASK, Flag.UNMASK),
        List.of(Flag.INTERVAL, Flag.CAPTURE, Flag.CLEAN, Flag.KEEP));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw ui postgresql://app@localhost/shop",
        "dbw ui -c shop.yml,billing.yml --port 8123 --no-open");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    // The live feed needs no statements: the page reads them from the history, if there is one.
    View live = Views.of(arguments);
    View view = live.withQueries();
    View shared = Views.shared(view, arguments);
    ExitCleanup exit = new ExitCleanup(arguments, console);
    OptionalInt port = port(arguments);
    Duration interval = Duration.ofMillis(arguments.number(Flag.INTERVAL, 1, 500));
    Targets targets = new Targets(arguments, console);
    List<Target> watched = targets.read().stream().map(Target::tablesOnly).toList();
    if (!watched.stream().allMatch(Target::watchesTables)) {
      throw new UsageException(
          "The page shows tables, and a config has only queries. Watch those with 'dbw -c'.");
    }
    // The page opens further sessions, for which nobody is asked again.
    Map<String, Optional<String>> answers = new ConcurrentHashMap<>();
    Function<List<Target>, Session.Builder> builders =
        some ->
            targets
                .session(some, live)
                .passwords(place -> answers.computeIfAbsent(place, console::askPassword));

    try (WebServer server = WebServer.listen(port);
        Session session = targets.connect(builders.apply(watched))) {
      session.plan(new Selection.Nothing());
      try {
        exit.start(session, session::startWithoutWaiting);
        Feed feed = session.follow(new Selection.Nothing(), interval);
        console.onInterrupt(feed::stop, exit.grace());
        Output page =
            server.serve(
                session,
                watched,
                builders.andThen(each -> each.notices(notice -> {})),
                view,
                shared);
        Display.announce(session, "Ctrl-C stops", console);
        open(server, arguments, console);
        feed.run(telling(page, console));
      } finally {
        server.close();
        exit.end(session.triggers(), true);
      }
    }
    return Dbw.DONE;
  }

  static OptionalInt port(Arguments arguments) {
    int port = arguments.number(PORT, 0, 0);
    if (port > HIGHEST_PORT) {
      throw Arguments.bad(PORT, String.valueOf(port), "a port up to 65535, or 0 for any");
    }
    return arguments.has(PORT) ? OptionalInt.of(port) : OptionalInt.empty();
  }

  /** Prints the page's address, and has a browser open it. */
  static void open(WebServer server, Arguments arguments, Console console) {
    console.print(server.address() + "\n");
    if (!arguments.has(NO_OPEN)) {
      Browser.open(server.address(), console);
    }
  }

  /** The terminal still gets gaps and troubles, since the page may be closed. */
  private static Output telling(Output page, Console console) {
    return new ForwardingOutput(page) {
      @Override
      public void notice(Notice notice) {
        super.notice(notice);
        if (notice.kind() != Notice.Kind.SCHEMA) {
          console.tell(notice);
        }
      }
    };
  }
}

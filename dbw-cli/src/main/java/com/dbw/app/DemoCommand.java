package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.Feed;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.spi.Sandbox;
import com.dbw.web.WebServer;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;

/** {@code dbw demo}: real capture on a real database, which a dialect provides. */
final class DemoCommand implements Command {
  private static final Duration PAUSE = Duration.ofMillis(900);
  private static final Duration TO_END = Duration.ofSeconds(30);
  private static final Flag UI = Flag.of("ui", null, "Show it in a browser");

  @Override
  public String name() {
    return "demo";
  }

  @Override
  public String operands() {
    return "";
  }

  @Override
  public String summary() {
    return "Watches a scripted checkout in a throwaway database.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(List.of(UI, UiCommand.PORT, UiCommand.NO_OPEN, Flag.QUERY), Flag.DISPLAY);
  }

  @Override
  public List<String> examples() {
    return List.of("dbw demo", "dbw demo --ui");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (!arguments.operands().isEmpty()) {
      throw new UsageException("The demo brings its own database. To watch yours: dbw URL");
    }
    if (arguments.has(UI)) {
      Flag.DISPLAY.forEach(flag -> arguments.requireAtMostOne(List.of(UI, flag)));
      inBrowser(arguments, console);
    } else if (arguments.has(UiCommand.PORT) || arguments.has(UiCommand.NO_OPEN)) {
      throw new UsageException("--port and --no-open go with --ui.");
    } else {
      inTerminal(new Display(arguments, console), console);
    }
    console.tell("The demo's database is removed. To watch your own: dbw URL");
    return Dbw.DONE;
  }

  private static Sandbox.Running startShop(Console console) {
    Sandbox sandbox =
        ServiceLoader.load(Sandbox.class)
            .findFirst()
            .orElseThrow(() -> new DbwException("No installed dialect offers a demo."));
    console.tell("Starting a throwaway database with a small shop...");
    return sandbox.start();
  }

  private static Session connect(Sandbox.Running shop, View view, Console console) {
    return Session.builder(Target.ofUrl(shop.url())).view(view).notices(console::tell).connect();
  }

  private static void inBrowser(Arguments arguments, Console console) {
    View view = View.ALL.withQueries();
    try (WebServer server = WebServer.listen(UiCommand.port(arguments));
        Sandbox.Running shop = startShop(console);
        Session session = connect(shop, view, console)) {
      session.start();
      session.histories().get(0).mark("opening");
      Feed feed = session.follow(new Selection.Nothing(), PAUSE);
      console.onInterrupt(feed::stop, TO_END);
      List<Target> targets = List.of(Target.ofUrl(shop.url()));
      Output page =
          server.serve(session, targets, Session::builder, view, view.withSecretsMasked());
      UiCommand.open(server, arguments, console);
      invite(shop, console);
      // The scenes play while the browser opens, so that some are seen to arrive.
      Thread player = new Thread(() -> playSlowly(shop, console), "dbw-demo");
      player.start();
      try {
        feed.run(page);
      } finally {
        player.interrupt();
      }
    }
  }

  private static void playSlowly(Sandbox.Running shop, Console console) {
    for (Sandbox.Scene scene : shop.scenes()) {
      if (Thread.currentThread().isInterrupted()) {
        return;
      }
      try {
        scene.action().run();
      } catch (DbwException e) {
        // As when the user has undone an earlier scene.
        console.tell(String.valueOf(e.getMessage()));
      }
      LockSupport.parkNanos(2 * PAUSE.toNanos());
    }
  }

  private static void invite(Sandbox.Running shop, Console console) {
    console.line("");
    console.line("Your turn. Change something from another terminal, for example:");
    shop.exampleCommand().lines().forEach(line -> console.line("  " + line));
    console.line("Ctrl-C ends the demo and removes its database.");
  }

  private static void inTerminal(Display display, Console console) {
    View view = display.view();
    try (Sandbox.Running shop = startShop(console);
        Session session = connect(shop, view, console)) {
      session.start();
      Output output = display.open(Display.Origin.of(session, true));
      if (display.isReport()) {
        shop.scenes().forEach(scene -> scene.action().run());
        session.read(Selection.all()).run(output);
        return;
      }
      Selection unseen = play(shop, session, output, console);
      if (Screen.inIsTerminal() && Screen.outIsTerminal()) {
        Feed feed = session.follow(unseen, PAUSE);
        console.onInterrupt(feed::stop, TO_END);
        invite(shop, console);
        feed.run(output);
      }
    }
  }

  /** Returns the selection of what comes after the scenes. */
  private static Selection play(
      Sandbox.Running shop, Session session, Output output, Console console) {
    Selection unseen = new Selection.SinceNo(0);
    for (Sandbox.Scene scene : shop.scenes()) {
      console.line("");
      console.line("# " + scene.title());
      scene.action().run();
      session.read(unseen).run(output);
      unseen = new Selection.SinceNo(session.histories().get(0).stored().last());
      if (Screen.outIsTerminal()) {
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
    return unseen;
  }
}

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
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.locks.LockSupport;

/** {@code dbw demo}: real capture on a real database, which a dialect provides. */
final class DemoCommand implements Command {
  private static final Duration PAUSE = Duration.ofMillis(900);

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
    return Flag.all(List.of(Flag.QUERY), Flag.DISPLAY);
  }

  @Override
  public List<String> examples() {
    return List.of("dbw demo");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (!arguments.operands().isEmpty()) {
      throw new UsageException("The demo brings its own database. To watch yours: dbw URL");
    }
    Display display = new Display(arguments, console);
    View view = display.view();
    Sandbox sandbox =
        ServiceLoader.load(Sandbox.class)
            .findFirst()
            .orElseThrow(() -> new DbwException("No installed dialect offers a demo."));
    console.tell("Starting a throwaway database with a small shop...");
    try (Sandbox.Running shop = sandbox.start();
        Session session =
            Session.builder(Target.ofUrl(shop.url())).view(view).notices(console::tell).connect()) {
      session.start();
      Output output = display.open(Display.Origin.of(session, true));
      Selection unseen = play(shop, session, output, console);
      if (Screen.inIsTerminal() && Screen.outIsTerminal()) {
        Feed feed = session.follow(unseen, PAUSE);
        console.onInterrupt(feed::stop, Duration.ofSeconds(30));
        console.line("");
        console.line("Your turn. Change something from another terminal, for example:");
        shop.exampleCommand().lines().forEach(line -> console.line("  " + line));
        console.line("Ctrl-C ends the demo and removes its database.");
        feed.run(output);
      }
    }
    console.tell("The demo's database is removed. To watch your own: dbw URL");
    return Dbw.DONE;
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

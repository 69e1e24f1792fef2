package com.dbw.app;

import com.dbw.internal.session.Footprint;
import com.dbw.internal.session.Session;
import com.dbw.internal.session.WatchedDatabase;
import com.dbw.render.StatusFormat;
import java.util.List;

/** {@code dbw status}. It changes nothing. */
final class StatusCommand implements Command {

  @Override
  public String name() {
    return "status";
  }

  @Override
  public String operands() {
    return "TARGET";
  }

  @Override
  public String summary() {
    return "Tells what is watched, by whom, and how much is stored.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.TARGETS;
  }

  @Override
  public List<String> examples() {
    return List.of("dbw status -c shop.yml");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    try (Session session = new Targets(arguments, console).administer()) {
      for (WatchedDatabase database : session.databases()) {
        console.print(StatusFormat.of(new Footprint(database).status()));
      }
      session.requireAll();
    }
    return Dbw.DONE;
  }
}

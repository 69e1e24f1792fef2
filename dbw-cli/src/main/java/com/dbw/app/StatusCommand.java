package com.dbw.app;

import com.dbw.Session;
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
      session.triggers().forEach(triggers -> console.print(StatusFormat.of(triggers.status())));
      session.requireAllReachable();
    }
    return Dbw.DONE;
  }
}

package com.dbw.app;

import com.dbw.History;
import com.dbw.Session;
import com.dbw.Status;
import com.dbw.TriggerSetup;
import com.dbw.render.StatusFormat;
import com.dbw.render.StatusJson;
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
    return Flag.all(Flag.TARGETS, List.of(Flag.TEXT_OR_JSON));
  }

  @Override
  public List<String> examples() {
    return List.of("dbw status -c shop.yml");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    boolean isJson = Display.isJson(arguments);
    try (Session session = new Targets(arguments, console).administer()) {
      for (TriggerSetup triggers : session.triggers()) {
        Status status = triggers.status();
        console.print(isJson ? StatusJson.of(status) : StatusFormat.of(status));
        triggers
            .savedLocally()
            .map(
                saved ->
                    "%s: No. %d to %d are saved in %s."
                        .formatted(
                            triggers.database().name(),
                            saved.first(),
                            saved.last(),
                            History.defaultFolder()))
            .ifPresent(console::tell);
      }
      session.requireAllReachable();
    }
    return Dbw.DONE;
  }
}

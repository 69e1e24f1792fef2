package com.dbw.app;

import com.dbw.Session;
import com.dbw.TriggerSetup;

/** {@code dbw TARGET -p}: asks, and removes everything that dbw created. */
final class PurgeAction {
  static final Flag PURGE =
      new Flag("p", "purge", null, "Remove all that dbw created, history too, and exit");

  private PurgeAction() {}

  static int run(Arguments arguments, Console console) {
    Targets targets = new Targets(arguments, console);
    try (Session session = targets.administer()) {
      session.requireAllReachable();
      for (TriggerSetup triggers : session.triggers()) {
        String question =
            "Remove dbw's triggers, publications and history from %s, for everyone who watches it?"
                .formatted(triggers.place());
        if (!Confirmation.isGiven(question, arguments, console)) {
          console.tell("Nothing was removed. Answer y, or add -y.");
          return Dbw.FAILED;
        }
      }
      for (TriggerSetup triggers : session.triggers()) {
        triggers.purge();
        console.tell(
            triggers.database().name()
                + (session.targetCount() == 1 && triggers.isInUseElsewhere()
                    ? ": Removed, but another dbw is connected. A watch installs itself again: stop it, and repeat this."
                    : ": Nothing of dbw's is left."));
      }
    }
    targets.files().forEach(targets.cache()::forget);
    return Dbw.DONE;
  }
}

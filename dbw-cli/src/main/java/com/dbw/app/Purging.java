package com.dbw.app;

import com.dbw.internal.session.Footprint;
import com.dbw.internal.session.Session;
import com.dbw.internal.session.WatchedDatabase;

/** {@code dbw TARGET -p}: asks, and removes everything that dbw created. */
final class Purging {
  static final Flag PURGE =
      new Flag("p", "purge", null, "Remove all that dbw created, history too, and exit");
  static final Flag YES = new Flag("y", "yes", null, "Answer yes to -p's question");

  private Purging() {}

  static int run(Arguments arguments, Console console) {
    Targets targets = new Targets(arguments, console);
    try (Session session = targets.administer()) {
      session.requireAll();
      for (WatchedDatabase database : session.databases()) {
        String question =
            "Remove dbw's triggers, publications and history from %s, for everyone who watches it? [y/N]"
                .formatted(database.link().connector().endpoint().place());
        if (!arguments.has(YES) && !console.ask(question).orElse("").matches("(?i)y|yes")) {
          console.tell("Nothing was removed. Answer y, or add -y.");
          return Dbw.FAILED;
        }
      }
      for (WatchedDatabase database : session.databases()) {
        Footprint footprint = new Footprint(database);
        footprint.purge(console::tell);
        console.tell(
            database.database().name()
                + (session.size() == 1 && footprint.isInUse()
                    ? ": Removed, but another dbw is connected. A watch installs itself again: stop it, and repeat this."
                    : ": Nothing of dbw's is left."));
      }
    }
    targets.files().forEach(targets.cache()::forget);
    return Dbw.DONE;
  }
}

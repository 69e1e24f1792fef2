package com.dbw.app;

import com.dbw.UsageException;
import com.dbw.copy.Copy;
import com.dbw.copy.Databases;
import com.dbw.copy.EventSource;
import com.dbw.feed.View;
import com.dbw.internal.text.Words;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** {@code dbw copy}: copies operations, or foreign events, into a table. */
final class CopyCommand implements Command {
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final List<Flag> OF_DATABASES =
      Flag.all(
          Flag.TARGETS,
          List.of(Flag.TABLES, Flag.IGNORE, Flag.MASK, Flag.QUERY, Flag.CLEAN, Flag.KEEP));

  @Override
  public String name() {
    return "copy";
  }

  @Override
  public String operands() {
    return "[TARGET] --to URL";
  }

  @Override
  public String summary() {
    return "Copies a database's changes, or a stream of events, into a table.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(CopyOptions.FLAGS, OF_DATABASES);
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw copy -c shop.yml --to URL                      copy every change, live",
        "dbw copy -c shop.yml --to URL -o --subscribe '{\"name\":\"film\"}'",
        "dbw copy --from events.jsonl --to URL              copy foreign events");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    CopyOptions options = new CopyOptions(arguments, Invocation.variables());
    Copy copy = options.copy().messages(console::tell).passwords(console::askPassword).build();
    Optional<EventSource> foreign = options.foreignSource();
    Copy.Result result;
    if (foreign.isEmpty()) {
      result = copyDatabases(copy, arguments, console);
    } else if (!arguments.operands().isEmpty()
        || !arguments.rest().isEmpty()
        || OF_DATABASES.stream().anyMatch(arguments::has)) {
      throw new UsageException(
          "Foreign events are copied as they are: --from takes no target, and none of %s."
              .formatted(String.join(", ", OF_DATABASES.stream().map(Flag::toString).toList())));
    } else {
      console.onInterrupt(copy::stop, GRACE);
      result = copy.run(foreign.get());
    }
    console.tell(summary(result));
    return result.rejected() > 0 || result.gaps() > 0 ? Dbw.FAILED : Dbw.DONE;
  }

  private static Copy.Result copyDatabases(Copy copy, Arguments arguments, Console console) {
    ExitCleanup exit = new ExitCleanup(arguments, console);
    Targets targets = new Targets(arguments, console);
    View view = Views.of(arguments);
    try (Databases databases =
        Databases.connect(targets.read(), target -> targets.session(List.of(target), view))) {
      targets.remember();
      // Removing triggers may have to wait for locks.
      console.onInterrupt(copy::stop, Duration.ofMinutes(2));
      try {
        return copy.run(databases);
      } finally {
        exit.end(databases.triggers(), !arguments.has(Flag.ONE_OFF) || targets.files().isEmpty());
      }
    }
  }

  private static String summary(Copy.Result result) {
    StringBuilder text = new StringBuilder("Copied " + Words.count(result.stored(), "event") + ".");
    if (result.skipped() > 0) {
      text.append(" Skipped ").append(result.skipped()).append(" that the table has.");
    }
    if (result.rejected() > 0) {
      text.append(" Rejected ").append(result.rejected()).append('.');
    }
    if (result.gaps() > 0) {
      text.append(' ')
          .append(Words.count(result.gaps(), "gap"))
          .append(": changes may be missing.");
    }
    return text.toString();
  }
}

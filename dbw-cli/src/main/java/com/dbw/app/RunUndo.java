package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.Recording;
import com.dbw.Session;
import com.dbw.Status;
import com.dbw.TriggerSetup;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.Writer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code dbw run --undo}. Unless the user says whose changes are meant, they are those with the
 * command's application name, which it gets through {@code PGAPPNAME}. If anyone else has written,
 * the undo is refused: that may be a colleague, or a server that the command has called.
 */
final class RunUndo {
  private static final String APP_VARIABLE = "PGAPPNAME";
  private static final int MOST_NAMED = 5;

  /** Null if the user has said whose changes are meant. */
  private final @Nullable String app;

  private final boolean isInherited;
  private final Targets targets;
  private final Arguments arguments;
  private final Console console;

  RunUndo(boolean namesWriters, Targets targets, Arguments arguments, Console console) {
    String inherited = Invocation.variables().getOrDefault(APP_VARIABLE, "");
    String unique = "dbw-run-" + HexFormat.of().toHexDigits(new Random().nextLong(), 10);
    this.isInherited = !inherited.isEmpty();
    this.app = namesWriters ? null : isInherited ? inherited : unique;
    this.targets = targets;
    this.arguments = arguments;
    this.console = console;
  }

  /** Throws, before the command runs, if its changes could not all be taken back. */
  static void check(Session session) {
    session.requireUndo();
    requireWritableTablesWatched(session.triggers().get(0));
  }

  /** Throws if the command could change a table without dbw's knowing. */
  static void requireWritableTablesWatched(TriggerSetup triggers) {
    for (Status.TableStatus table : triggers.skippedButWritable()) {
      throw new DbwException(
          ("The command could write to %1$s unseen: it %2$s. If the command leaves it alone, say so"
                  + " with -t '~%1$s'.")
              .formatted(table.name(), table.obstacle()));
    }
  }

  /** Returns what is added to the command's environment. */
  Map<String, String> variables() {
    return app == null || isInherited ? Map.of() : Map.of(APP_VARIABLE, app);
  }

  void apply(Recording recording) {
    try (Undo undo = recording.undo()) {
      if (arguments.has(Flag.ROWS_ONLY)) {
        undo.rowsOnly();
      }
      List<Writer> others =
          undo.writers().stream().filter(each -> app != null && !app.equals(each.app())).toList();
      if (!others.isEmpty()) {
        // A new table's rows have no known writer, and the table is the real news.
        withRemedy(undo, undo::checkSchema);
        throw refusal(undo, others);
      }
      withRemedy(undo, () -> UndoCommand.apply(undo, console));
    }
  }

  private void withRemedy(Undo undo, Runnable step) {
    try {
      step.run();
    } catch (UndoRefusedException e) {
      throw new UndoRefusedException(e.reason() + remedy(undo), e);
    } catch (DbwException e) {
      throw new DbwException(e.getMessage() + remedy(undo), e);
    }
  }

  private UndoRefusedException refusal(Undo undo, List<Writer> others) {
    String named =
        others.stream().limit(MOST_NAMED).map(Writer::toString).collect(Collectors.joining("; "));
    String reason =
        ("Some changes do not have the command's application name, %s, and may be a colleague's:"
                + " %s. Say whose are meant with --user, --app or --tag, or add --anyone.")
            .formatted(app, named + (others.size() > MOST_NAMED ? "; ..." : ""));
    return new UndoRefusedException(
        others.size() < undo.writers().size()
            ? "%s The changes stay. To take back only those with that name: %s"
                .formatted(
                    reason,
                    UndoCommand.commandFor(
                        undo, targets, arguments, Flag.APP.toString(), String.valueOf(app)))
            : reason + remedy(undo));
  }

  /** Running the command again with other flags would leave this run's changes behind. */
  private String remedy(Undo undo) {
    return undo.numbers().isEmpty()
        ? ""
        : " The changes stay. To take them back later: "
            + UndoCommand.commandFor(undo, targets, arguments);
  }
}

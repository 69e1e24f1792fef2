package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Undo;
import com.dbw.UndoRefusedException;
import com.dbw.UsageException;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code dbw undo}. It leaves the triggers as it has found them. */
final class UndoCommand implements Command {
  private static final Flag APPLY =
      Flag.of("apply", null, "Take the changes back, not only show how");
  private static final Flag FORMAT =
      Flag.of("format", "text|undo", "A summary, or the SQL; default text on a terminal");

  private enum Preview {
    TEXT,
    UNDO
  }

  @Override
  public String name() {
    return "undo";
  }

  @Override
  public String operands() {
    return "TARGET [selection]";
  }

  @Override
  public String summary() {
    return "Takes changes back: by default, the last transaction not yet undone.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        Flag.SELECTIONS,
        Flag.FILTERS,
        List.of(Flag.MASK, FORMAT, Flag.ROWS_ONLY, APPLY, Flag.YES));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw undo -c shop.yml                                  show what it would do",
        "dbw undo -c shop.yml --apply                          do it",
        "dbw undo -c shop.yml --since before-import --apply    go back to a mark");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(APPLY, FORMAT));
    Optional<Preview> format = arguments.choice(FORMAT, Preview.class);
    if (arguments.has(Flag.UNTIL) && Selections.withoutEnd(arguments).isEmpty()) {
      throw new UsageException("To undo, --until needs a start. Add --since or -l.");
    }
    Optional<Selection> chosen = Selections.of(arguments);
    Selection selection = chosen.orElse(new Selection.LastTransaction());
    Targets targets = new Targets(arguments, console);
    try (Session session = targets.connect(Views.of(arguments));
        Undo undo =
            ReadingProgress.during(
                console,
                session,
                () -> prepare(session, selection, new RecordingHint(targets, arguments)))) {
      if (arguments.has(Flag.ROWS_ONLY)) {
        undo.rowsOnly();
      }
      undo.checkSchema();
      boolean isEmpty = undo.numbers().isEmpty();
      boolean backToMark =
          selection instanceof Selection.SinceMark
              && Flag.FILTERS.stream().noneMatch(arguments::has);
      if (isEmpty && !backToMark) {
        throw new DbwException(
            chosen.isPresent()
                ? "Nothing was undone: no stored operation matches. Check the selection and the filters."
                : "Nothing was undone: no stored operation matches that is not undone already.");
      } else if (!isEmpty && !arguments.has(APPLY)) {
        Preview usual = Screen.outIsTerminal() ? Preview.TEXT : Preview.UNDO;
        preview(undo, format.orElse(usual), commandFor(undo, targets, arguments), console);
      } else if (isEmpty || chosen.isPresent() || isConfirmed(undo, arguments, console)) {
        if (session.triggers().stream()
            .anyMatch(each -> each.isTemporary() || !each.isInstalled())) {
          console.onInterrupt(session::cancelStart, ExitCleanup.TO_LEAVE);
        }
        apply(undo, console);
        undo.notices().forEach(console::tell);
      } else {
        console.tell("Nothing was undone. Answer y, or add -y.");
        return Dbw.FAILED;
      }
    }
    return Dbw.DONE;
  }

  private static Undo prepare(Session session, Selection selection, RecordingHint hint) {
    session.requireUndo();
    session.plan(selection);
    if (RecordingHint.isNothingRecorded(session)) {
      throw new DbwException(hint.nothingRecorded(session));
    }
    return session.undo(selection);
  }

  private static void preview(Undo undo, Preview format, String command, Console console) {
    if (format == Preview.TEXT) {
      undo.outline().forEach(line -> console.print(line + "\n"));
    } else {
      try {
        undo.printScript(console.out());
      } catch (UndoRefusedException e) {
        // If only a mask is in the way, the undo can still be described and applied.
        undo.outline().forEach(console::tell);
        throw new UndoRefusedException(e.reason() + " To apply it: " + command, e);
      }
    }
    undo.notices().forEach(console::tell);
    console.tell("This would undo %s. To apply it:".formatted(describe(undo)));
    console.line("  " + command);
  }

  /** Without a selection, the user has not seen which transaction is the last. */
  private static boolean isConfirmed(Undo undo, Arguments arguments, Console console) {
    if (arguments.has(Flag.YES) || !Screen.inIsTerminal() || !Screen.errIsTerminal()) {
      return true;
    }
    undo.outline().forEach(console::line);
    return Confirmation.isGiven("Take this back?", arguments, console);
  }

  /** Returns the command that takes back these very operations, whatever is written meanwhile. */
  static String commandFor(Undo undo, Targets targets, Arguments arguments, String... more) {
    Range numbers = undo.numbers().orElseThrow();
    List<String> words = new ArrayList<>(List.of("dbw", "undo"));
    words.addAll(targets.words());
    words.addAll(List.of(Flag.NO.toString(), span(numbers, "..")));
    for (Flag flag : Flag.all(Flag.FILTERS, List.of(Flag.MASK))) {
      arguments.values(flag).forEach(value -> words.addAll(List.of(flag.toString(), value)));
    }
    words.addAll(List.of(more));
    if (arguments.has(Flag.ROWS_ONLY)
        || undo.notices().stream().anyMatch(notice -> notice.kind() == Notice.Kind.SCHEMA)) {
      words.add(Flag.ROWS_ONLY.toString());
    }
    words.add(APPLY.toString());
    return CommandLines.of(words);
  }

  static void apply(Undo undo, Console console) {
    try (ProgressBar bar = new ProgressBar(console, "Undoing", undo.summary().total())) {
      undo.apply(bar::show);
    }
    console.tell(undo.numbers().isEmpty() ? "Nothing to undo." : "Undid " + describe(undo) + ".");
  }

  private static String describe(Undo undo) {
    return "%s (No. %s; %s)%s"
        .formatted(
            Words.count(undo.summary().total(), "operation"),
            span(undo.numbers().orElseThrow(), " to "),
            undo.summary(),
            undo.isRedo() ? ", made by an earlier undo" : "");
  }

  private static String span(Range numbers, String to) {
    return numbers.first() + (numbers.last() == numbers.first() ? "" : to + numbers.last());
  }
}

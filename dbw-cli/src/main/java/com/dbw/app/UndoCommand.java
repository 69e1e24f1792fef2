package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.internal.session.Session;
import com.dbw.internal.text.Words;
import com.dbw.internal.undo.HistoryUndo;
import com.dbw.internal.undo.ReplayBuffer;
import com.dbw.internal.undo.ScriptOutput;
import java.util.ArrayList;
import java.util.List;

/** {@code dbw undo}. It creates no trigger and removes none. */
final class UndoCommand implements Command {
  private static final Flag APPLY = Flag.of("apply", null, "Run the SQL instead of printing it");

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
    return "Takes changes back: by default, the last transaction.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(Flag.TARGETS, Flag.SELECTIONS, Flag.FILTERS, List.of(Flag.MASK, APPLY));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw undo -c shop.yml                                  print the SQL",
        "dbw undo -c shop.yml --apply                          run it",
        "dbw undo -c shop.yml --since before-import --apply    go back to a mark");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Selection selection = Selections.of(arguments).orElse(new Selection.LastTransaction());
    try (Session session = new Targets(arguments, console).connect(Views.of(arguments).whole())) {
      HistoryUndo undoing = session.undoing();
      List<Notice> remarks = new ArrayList<>(session.inspectHistory(selection));
      try (ReplayBuffer recording = undoing.recording()) {
        remarks.forEach(recording::notice);
        Pipeline.drain(session.history(selection).get(0), keeping(remarks, recording));
        undoing.whole(recording).requireNoGap(aroundAGap(selection, recording));
        boolean sinceMark =
            selection instanceof Selection.SinceMark
                && Flag.FILTERS.stream().noneMatch(arguments::has);
        if (recording.isEmpty() && !sinceMark) {
          throw new DbwException(
              "Nothing was undone: no stored operation matches. Check the selection and the filters.");
        } else if (arguments.has(APPLY) || recording.isEmpty()) {
          apply(undoing, recording, console);
        } else {
          if (recording.hasMasked()) { // the script is refused, but not what it would do
            ScriptOutput.outline(recording, undoing.scriptSource())
                .strip()
                .lines()
                .forEach(console::tell);
          }
          String comment = ScriptOutput.print(recording, undoing.scriptSource(), console.out());
          if (Screen.outIsTerminal()) {
            console.print("\n" + comment); // the guards have pushed it off the screen
          }
          console.tell("This would undo %s. Add --apply to run it.".formatted(describe(recording)));
        }
        remarks.forEach(console::tell);
      }
    }
    return Dbw.DONE;
  }

  private static String aroundAGap(Selection selection, ReplayBuffer recording) {
    return "Choose other tables with -t, or changes beside the gap with --tx or --no."
        + recording
            .numbers()
            .filter(numbers -> selection instanceof Selection.LastTransaction)
            .map(" The last stored transaction is --no %s."::formatted)
            .orElse("");
  }

  private static Output keeping(List<Notice> notices, ReplayBuffer recording) {
    return new ForwardingOutput(recording) {
      @Override
      public void notice(Notice notice) {
        super.notice(notice);
        notices.add(notice);
      }
    };
  }

  static void apply(HistoryUndo undoing, ReplayBuffer recording, Console console) {
    try (ProgressBar bar = new ProgressBar(console, "Undoing", recording.size())) {
      undoing.apply(recording, bar::show);
    }
    console.tell(recording.isEmpty() ? "Nothing to undo." : "Undid " + describe(recording) + ".");
  }

  private static String describe(ReplayBuffer recording) {
    Operation first = recording.first();
    boolean ownWork = first != null && "dbw".equals(first.transaction().app());
    return "%s (%s)%s"
        .formatted(
            Words.count(recording.size(), "operation"),
            recording.describe(),
            ownWork ? ", which dbw itself made in an earlier undo" : "");
  }
}

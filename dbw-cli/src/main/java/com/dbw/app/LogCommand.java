package com.dbw.app;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Timeline;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.render.LogFormat;
import com.dbw.render.Style;
import java.util.List;

/** {@code dbw log}: one line for each transaction. It changes nothing. */
final class LogCommand implements Command {
  private static final int USUAL_COUNT = 20;
  private static final Flag LATEST =
      new Flag(
          "l",
          "latest",
          "N|TIME",
          "The latest N transactions, or the last 30s, 5m, 2h or 1d; default " + USUAL_COUNT);

  @Override
  public String name() {
    return "log";
  }

  @Override
  public String operands() {
    return "TARGET [selection]";
  }

  @Override
  public String summary() {
    return "Lists the stored transactions: when, who, and which tables.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(LATEST, Flag.SINCE, Flag.NO, Flag.TX, Flag.UNTIL),
        Flag.FILTERS,
        List.of(Flag.IGNORE, Flag.MASK, Flag.TEXT_OR_JSON, Flag.COLOR));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw log -c shop.yml                                the latest 20",
        "dbw log -c shop.yml --since 14:30 --until 14:31    what happened then",
        "dbw log -c shop.yml -t film --row id=1             who changed this row");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    boolean isJson = Display.isJson(arguments);
    Selection start = Selections.withoutEnd(arguments).orElse(new Selection.Latest(USUAL_COUNT));
    if (start.equals(new Selection.Latest(0))) {
      throw Arguments.bad(LATEST, "0", "a count of 1 or more, or a time");
    }
    Selection selection =
        Selections.ended(start instanceof Selection.Latest ? Selection.all() : start, arguments);
    Targets targets = new Targets(arguments, console);
    RecordingHint hint = new RecordingHint(targets, arguments);
    try (Session session = targets.connect(Views.of(arguments))) {
      session.plan(selection);
      if (RecordingHint.isNothingRecorded(session)) {
        console.tell(hint.nothingRecorded(session));
        session.requireAllReachable();
        return Dbw.DONE;
      }
      Style style = Display.unwrapped(arguments, 1, session.targetCount() > 1);
      LogFormat format =
          isJson ? LogFormat.json(console.out()) : LogFormat.text(console.out(), style);
      MergedTimelines.Sink sink =
          (database, entry) -> {
            Notice notice = entry instanceof NoticeEntry each ? each.notice() : null;
            boolean isRemark = notice != null && notice.kind() == Notice.Kind.STATUS;
            if (!isRemark) {
              format.entry(database, entry);
            }
            if (notice != null && (isRemark || isJson)) {
              format.flush();
              console.tell(notice);
            }
          };
      List<Timeline> timelines = session.timelines();
      long shown =
          ReadingProgress.during(
              console,
              session,
              () ->
                  start instanceof Selection.Latest latest
                      ? MergedTimelines.latest(timelines, selection, latest.count(), sink)
                      : MergedTimelines.all(timelines, selection, sink));
      format.flush();
      if (shown == 0) {
        console.tell("No stored transaction matches." + WatchCommand.stored(session.histories()));
        if (RecordingHint.isNotRecording(session)) {
          console.tell(hint.remedies());
        }
      }
      session.requireAllReachable();
    }
    return Dbw.DONE;
  }
}

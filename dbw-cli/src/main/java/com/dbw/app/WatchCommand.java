package com.dbw.app;

import com.dbw.Feed;
import com.dbw.History;
import com.dbw.Output;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.Summary;
import com.dbw.TriggerSetup;
import com.dbw.UsageException;
import com.dbw.feed.View;
import com.dbw.internal.text.Words;
import com.dbw.spi.AuditLog.Range;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** {@code dbw [TARGET]}: shows changes as they happen, and the history before them. */
final class WatchCommand implements Command {
  private static final String NO_HISTORY =
      ": dbw was not watching, so the history starts now. 'dbw wal' may find earlier changes.";
  private static final Flag CLEAR_CACHE =
      new Flag("C", "clear-cache", null, "Forget these configs' cache entries, and exit");
  private static final Flag DELETE =
      new Flag("D", "delete-first-n-rows", "N|*", "First delete the oldest N stored operations");

  @Override
  public String name() {
    return "watch";
  }

  @Override
  public String operands() {
    return "[TARGET]";
  }

  @Override
  public String summary() {
    return "Shows every changed row of a database, before and after, as it happens.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(CLEAR_CACHE),
        Flag.SELECTIONS,
        List.of(Flag.ONE_OFF, Flag.NET),
        Flag.FILTERS,
        Flag.COLUMNS,
        List.of(Flag.QUERY),
        Flag.DISPLAY,
        List.of(Flag.INTERVAL, Flag.CAPTURE, Flag.CLEAN, Flag.KEEP, DELETE),
        List.of(PurgeAction.PURGE, Flag.YES));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw postgresql://app@localhost/shop        watch every table",
        "dbw -c shop.yml,billing.yml                watch two databases",
        "dbw -c shop.yml -l 5m -o                   show the last five minutes",
        "dbw -c shop.yml -t film --row film_id=1    follow one row",
        "dbw -c shop.yml -p                         remove dbw from the database");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(CLEAR_CACHE, PurgeAction.PURGE, DELETE));
    if (arguments.has(CLEAR_CACHE)) {
      return clearCache(new Targets(arguments, console), console);
    } else if (arguments.has(PurgeAction.PURGE)) {
      return PurgeAction.run(arguments, console);
    }
    Display display = new Display(arguments, console);
    View view = display.view();
    ExitCleanup exit = new ExitCleanup(arguments, console);
    Optional<Selection> chosen = Selections.of(arguments);
    boolean live = Flag.ENDING.stream().noneMatch(arguments::has);
    if (!live && chosen.isEmpty()) {
      throw new UsageException(
          "%s needs a selection. Add -l, --since, --no or --tx, such as -l 10."
              .formatted(arguments.has(Flag.NET) ? Flag.NET : Flag.ONE_OFF));
    }
    Selection selection = chosen.orElse(new Selection.Nothing());
    Duration interval = Duration.ofMillis(arguments.number(Flag.INTERVAL, 1, 500));
    Optional<Long> toDelete = arguments.value(DELETE).map(WatchCommand::howMany);
    Targets targets = new Targets(arguments, console);
    RecordingHint hint = new RecordingHint(targets, arguments);
    try (Session session = targets.watch(view)) {
      toDelete.ifPresent(count -> session.requireHistory(DELETE + " needs a history"));
      session.plan(selection);
      if (!live && RecordingHint.isNothingRecorded(session)) {
        console.tell(hint.nothingRecorded(session));
        session.requireAllReachable();
        return Dbw.DONE;
      }
      Output output = display.open(Display.Origin.of(session, live));
      List<TriggerSetup> fresh = ExitCleanup.notInstalled(session);
      List<TriggerSetup> unrecorded = fresh.stream().filter(each -> !each.hasHistory()).toList();
      boolean mentionKept = false;
      try {
        exit.start(session, live ? session::startWithoutWaiting : session::startWhereKept);
        if (chosen.isPresent()) {
          unrecorded.stream()
              .filter(TriggerSetup::wasTouched)
              .forEach(triggers -> console.tell(triggers.database().name() + NO_HISTORY));
        }
        toDelete.ifPresent(count -> delete(count, session, console));
        if (live) {
          Feed feed = session.follow(selection, interval);
          console.onInterrupt(feed::stop, exit.grace());
          display.announce(session);
          feed.run(output);
        } else {
          Summary shown = new Summary();
          boolean net = arguments.has(Flag.NET);
          ReadingProgress.run(
              console,
              session,
              () ->
                  (net ? session.readNet(selection) : session.read(selection))
                      .run(exit.interruptible(shown.counting(output))));
          boolean askedForNone =
              selection instanceof Selection.Latest latest && latest.count() == 0;
          if (shown.total() + shown.schemaChanges() == 0 && !askedForNone && unrecorded.isEmpty()) {
            console.tell(
                (net
                        ? "No row differs at the end of the selection."
                        : "No stored operation matches.")
                    + stored(session.histories()));
            if (RecordingHint.isNotRecording(session)) {
              console.tell(hint.remedies());
            }
          }
        }
        mentionKept = live || !fresh.isEmpty() || arguments.has(Flag.KEEP);
      } finally {
        exit.end(session.triggers(), mentionKept);
      }
      if (!live) {
        session.requireAllReachable();
      }
    }
    return Dbw.DONE;
  }

  /** Returns a sentence, with a leading space, on the numbers that are stored; or nothing. */
  static String stored(List<History> histories) {
    if (histories.size() != 1) {
      return "";
    }
    Range stored = histories.get(0).stored();
    return stored.isEmpty()
        ? " The history is empty."
        : " The history holds No. %d to %d.".formatted(stored.first(), stored.last());
  }

  private static int clearCache(Targets targets, Console console) {
    if (targets.files().isEmpty()) {
      throw new UsageException("Only config files have cache entries. Name one with -c.");
    }
    targets.files().forEach(targets.cache()::forget);
    console.tell(
        "Forgot the cache entries of " + Words.count(targets.files().size(), "config") + ".");
    return Dbw.DONE;
  }

  private static long howMany(String text) {
    if (!text.matches("\\*|\\d{1,18}")) {
      throw Arguments.bad(DELETE, text, "a count, or '*' in quotes for all");
    }
    return text.equals("*") ? Long.MAX_VALUE : Long.parseLong(text);
  }

  private static void delete(long count, Session session, Console console) {
    for (History history : session.histories()) {
      console.tell(
          "%s: Deleted %s."
              .formatted(
                  history.database().name(),
                  Words.count(history.deleteOldest(count), "stored operation")));
    }
  }
}

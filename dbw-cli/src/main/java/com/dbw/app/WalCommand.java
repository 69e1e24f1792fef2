package com.dbw.app;

import com.dbw.Output;
import com.dbw.Summary;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.text.Moments;
import com.dbw.internal.text.Words;
import com.dbw.mine.DatabaseLog;
import com.dbw.mine.Findings;
import com.dbw.mine.LogFiles;
import com.dbw.mine.LoggedChanges;
import com.dbw.spi.Link;
import com.dbw.spi.LogMining.Segment;
import com.dbw.spi.LogRange;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code dbw wal}: past changes, from the write-ahead log. */
final class WalCommand implements Command {
  private static final Flag FILES =
      Flag.of("files", "PATH...", "Read these files or folders, not the server's WAL");
  private static final Flag EXCLUDE = Flag.of("exclude", "GLOB", "Leave these of the files out");
  private static final Flag DICTIONARY =
      Flag.of("dictionary", "FILE", "Use this saved dictionary, not the server's");
  private static final Flag SAVE =
      Flag.of("save-dictionary", "FILE", "Save the dictionary, and exit");
  private static final Flag LIST =
      Flag.of("list", null, "List the segments with their times and transactions");
  private static final Flag FROM =
      Flag.of("from", "TIME", "Committed at or after 14:30, or in the last 10m");
  private static final Flag TO = Flag.of("to", "TIME", "Committed at or before this time");
  private static final Flag FROM_XID = Flag.of("from-xid", "ID", "Transactions from this id on");
  private static final Flag TO_XID = Flag.of("to-xid", "ID", "Transactions up to this id");
  private static final Flag APPLY = Flag.of("apply", null, "Take the transaction of --tx back");
  private static final Flag INTO = Flag.of("into", "URL", "Keep the result in this database");
  private static final Flag TABLE = Flag.of("table", "NAME", "The new table for --into");

  @Override
  public String name() {
    return "wal";
  }

  @Override
  public String operands() {
    return "[TARGET]";
  }

  @Override
  public String summary() {
    return "Reads past changes from the write-ahead log, where nothing was watching.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(FILES, EXCLUDE, DICTIONARY, SAVE, LIST, FROM, TO, FROM_XID, TO_XID, Flag.TX),
        List.of(Flag.TABLES, Flag.OP, Flag.ROW, Flag.GREP),
        Flag.COLUMNS,
        Flag.DISPLAY,
        List.of(APPLY, Flag.ROWS_ONLY, INTO, TABLE));
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw wal -c shop.yml --from 15m -t film          find the mistake",
        "dbw wal -c shop.yml --tx 8811 --format undo     the SQL that takes it back",
        "dbw wal -c shop.yml --tx 8811 --apply           take it back",
        "dbw wal -c shop.yml --save-dictionary my.dict   prepare to work offline",
        "dbw wal --files archive --dictionary my.dict    read copied files");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    requireFlagsThatFit(arguments);
    Display display = new Display(arguments, console);
    if (arguments.has(Flag.ROWS_ONLY) && !display.isUndo() && !arguments.has(APPLY)) {
      throw new UsageException("--rows-only goes with --format undo or --apply.");
    }
    View view = display.view();
    LogRange range = range(arguments);
    try (DatabaseLog log = new DatabaseLog(sources(arguments, console), console::askPassword)) {
      if (arguments.has(SAVE)) {
        Path file = path(arguments.value(SAVE).orElseThrow());
        log.saveDictionary(file);
        console.tell("Saved the dictionary in " + file + ".");
        return Dbw.DONE;
      } else if (arguments.has(LIST)) {
        WalReport.list(segments(log, console), console);
        return Dbw.DONE;
      }
      Optional<Link> into = arguments.value(INTO).map(log::destination);
      TableList only = TableList.of(arguments.items(Flag.TABLES), Flag.TABLES.toString());
      LoggedChanges changes;
      try (WalProgress progress = new WalProgress(console)) {
        changes = log.changes(range, only, view, progress);
        changes.warnings().forEach(progress::tell);
        if (into.isPresent()) {
          store(changes, into.get(), arguments.value(TABLE).orElseThrow(), progress, console);
        } else if (arguments.has(APPLY)) {
          Summary undone = changes.undo(arguments.has(Flag.ROWS_ONLY), progress::tell).summary();
          progress.close();
          console.tell(
              "Undid %s of transaction %d (%s)."
                  .formatted(Words.count(undone.total(), "operation"), range.fromId(), undone));
          return Dbw.DONE;
        } else {
          Findings findings = show(changes, arguments.has(Flag.ROWS_ONLY), display, progress);
          WalReport.summarize(changes, findings, console);
          if (display.isText() && !range.isOneTransaction()) {
            WalReport.nameTransactions(changes, findings, console);
          }
        }
      }
      return changes.isDamaged() ? Dbw.FAILED : Dbw.DONE;
    }
  }

  private static Findings show(
      LoggedChanges changes, boolean rowsOnly, Display display, WalProgress progress) {
    // Not numbered, since --no cannot show a folded run again.
    Output output =
        display.open(
            new Display.Origin(
                false, false, false, rowsOnly ? changes::rowsOnlyScripts : changes::scripts));
    return changes.read(progress.around(output, display.isSql()));
  }

  private static void store(
      LoggedChanges changes, Link into, String table, WalProgress progress, Console console) {
    LoggedChanges.Stored stored = changes.store(into, table, progress::tell);
    progress.close();
    WalReport.summarize(changes, stored.findings(), console);
    console.tell(
        "Wrote %s to the new table %s in the database %s."
            .formatted(Words.count(stored.rows(), "row"), table, into.database().name()));
  }

  private static void requireFlagsThatFit(Arguments arguments) {
    arguments.requireAtMostOne(List.of(SAVE, LIST, INTO, APPLY, Flag.FORMAT));
    for (Flag choosing :
        List.of(FROM, TO, FROM_XID, TO_XID, Flag.TX, Flag.TABLES, Flag.OP, Flag.ROW, Flag.GREP)) {
      arguments.requireAtMostOne(List.of(SAVE, LIST, choosing));
    }
    arguments.requireAtMostOne(List.of(SAVE, FILES));
    arguments.requireAtMostOne(List.of(SAVE, DICTIONARY));
    arguments.requireAtMostOne(List.of(Flag.TX, FROM_XID));
    arguments.requireAtMostOne(List.of(Flag.TX, TO_XID));
    // Where a value was forgotten, the target takes its place, and an error would quote its
    // password.
    for (Flag flag : List.of(FILES, DICTIONARY, SAVE, TABLE)) {
      if (arguments.values(flag).stream().anyMatch(value -> value.contains("://"))) {
        throw new UsageException("%s takes %s, not a URL.".formatted(flag, flag.value()));
      }
    }
    if (arguments.has(INTO) != arguments.has(TABLE)) {
      throw new UsageException(
          "--into and --table go together. To choose the tables that are read, use -t.");
    } else if (arguments.has(APPLY) && !arguments.has(Flag.TX)) {
      throw new UsageException("--apply takes back one transaction. Name it with --tx.");
    } else if (arguments.has(EXCLUDE) && !arguments.has(FILES)) {
      throw new UsageException("--exclude needs --files.");
    }
  }

  /** After --files, a word that is neither a URL nor a config is one more path. */
  private static DatabaseLog.Sources sources(Arguments arguments, Console console) {
    List<String> paths = new ArrayList<>(arguments.values(FILES));
    List<String> targets = new ArrayList<>();
    for (String word : arguments.operands()) {
      boolean isTarget = Targets.isTarget(word) || word.matches("(?is)[a-z][\\w+]+:.*|.*:.*@.*");
      (isTarget || paths.isEmpty() ? targets : paths).add(word);
    }
    List<Path> files =
        paths.isEmpty()
            ? List.of()
            : LogFiles.find(
                paths.stream().map(WalCommand::path).toList(), arguments.items(EXCLUDE));
    Path dictionary = arguments.value(DICTIONARY).map(WalCommand::path).orElse(null);
    if (!files.isEmpty() && targets.isEmpty() && Flag.TARGETS.stream().noneMatch(arguments::has)) {
      if (dictionary == null && !arguments.has(LIST)) {
        throw new UsageException(
            "The files alone name no tables. Add the database, or --dictionary with a file from --save-dictionary.");
      }
      return new DatabaseLog.Sources(null, files, dictionary);
    }
    List<Target> read = new Targets(arguments, targets, console).read();
    if (read.size() > 1) {
      throw new UsageException("'dbw wal' reads one database at a time. Name only one.");
    }
    return new DatabaseLog.Sources(read.get(0), files, dictionary);
  }

  private static Path path(String text) {
    try {
      return NativeText.path(text);
    } catch (InvalidPathException e) {
      throw new UsageException("'%s' is not a path here: %s.".formatted(text, e.getReason()), e);
    }
  }

  private static LogRange range(Arguments arguments) {
    Optional<Long> only = id(arguments, Flag.TX);
    return new LogRange(
        arguments.value(FROM).map(WalCommand::start).orElse(LogRange.ALL.from()),
        arguments.value(TO).map(WalCommand::end).orElse(LogRange.ALL.to()),
        only.or(() -> id(arguments, FROM_XID)).orElse(LogRange.ALL.fromId()),
        only.or(() -> id(arguments, TO_XID)).orElse(LogRange.ALL.toId()));
  }

  private static Instant start(String text) {
    return Selections.start(FROM, text, time(FROM, text));
  }

  /**
   * Rounds a time with milliseconds up, so that {@code --to 14:30:05.123} includes a commit at
   * 14:30:05.123456, which is shown with that time.
   */
  private static Instant end(String text) {
    return time(TO, text).plusNanos(text.matches(".*\\.\\d{3}") ? 999_999 : 0);
  }

  private static Instant time(Flag flag, String text) {
    return Moments.duration(text)
        .map(Instant.now()::minus)
        .or(() -> Moments.time(text))
        .orElseThrow(
            () -> Arguments.bad(flag, text, "a time such as 10m, 14:30 or 2027-01-02T14:30"));
  }

  private static Optional<Long> id(Arguments arguments, Flag flag) {
    Optional<String> text = arguments.value(flag);
    if (text.isPresent() && !text.get().matches("\\d{1,18}")) {
      throw Arguments.bad(flag, text.get(), "a transaction's number");
    }
    return text.map(Long::valueOf);
  }

  private static List<Segment> segments(DatabaseLog log, Console console) {
    try (WalProgress progress = new WalProgress(console)) {
      return log.segments(progress);
    }
  }
}

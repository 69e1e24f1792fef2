package com.dbw.app;

import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;

/**
 * A command-line flag. Those that several commands take are constants here.
 *
 * @param value what its value is called in the help; null if it takes none
 */
record Flag(@Nullable String letter, String name, @Nullable String value, String help) {
  static final Flag CONFIG = new Flag("c", "config", "FILES", "Comma-separated config files");
  static final Flag REUSE =
      new Flag("R", "reuse-config", null, "The config files chosen last time");

  static final Flag LATEST =
      new Flag("l", "latest", "N|TIME", "The latest N operations, or the last 30s, 5m, 2h or 1d");
  static final Flag SINCE = of("since", "NO|MARK|TIME", "What came after a number, mark or time");
  static final Flag NO = of("no", "17..23", "The operations with these numbers");
  static final Flag TX = of("tx", "ID", "The operations of one transaction");

  static final Flag UNTIL = of("until", "NO|MARK|TIME", "End the selection there");
  static final Flag NET = of("net", null, "Fold each row's changes into first and last state");
  static final Flag TABLES = new Flag("t", "tables", "TABLES", "Only these tables");
  static final Flag OP = of("op", "KINDS", "Only insert, update, delete or truncate");
  static final Flag USER = of("user", "NAMES", "Only changes by these database users");
  static final Flag APP = of("app", "NAMES", "Only changes by these applications");
  static final Flag TAG = of("tag", "TAGS", "Only transactions with these tags");
  static final Flag ROW =
      of("row", "COLUMN=VALUE", "Only rows that have or had this value, also at a JSON path");
  static final Flag GREP = of("grep", "TEXT", "Only rows with this text in a value, in any case");

  static final Flag IGNORE = of("ignore", "COLUMNS", "Hide these columns");
  static final Flag MASK = of("mask", "COLUMNS", "Show whether these changed, never their values");
  static final Flag UNMASK =
      of("unmask", "COLUMNS", "Show these though their names suggest a secret");
  static final Flag CHANGED_ONLY = of("changed-only", null, "Of an update, key and changes only");
  static final Flag QUERY = new Flag("q", "query", null, "Show the SQL statement");

  static final Flag FORMAT =
      of("format", "text|line|json|markdown|html|redo|undo", "The output; default text");
  static final Flag TEXT_OR_JSON = of("format", "text|json", "The output; default text");
  static final Flag VERBOSE = new Flag("V", "verbose-diff", null, "Show cut values in full below");
  static final Flag COLUMN_WIDTH =
      new Flag("w", "max-column-width", "N", "Where a value is cut; default 17");
  static final Flag ROW_WIDTH =
      new Flag("W", "max-row-width", "N", "Default 120, or the terminal's width if less");
  static final Flag PAUSE =
      new Flag(
          "T", "time-diff-separator-min-val", "MS", "Pause that gets a separator; default 5000");
  static final Flag NO_FOLD = of("no-fold", null, "Show every row of a long run or report");
  static final Flag COLOR = of("color", "auto|always|never", "Default auto; NO_COLOR is honoured");

  static final Flag ONE_OFF = new Flag("o", "one-off", null, "Show the selection and exit");
  static final Flag INTERVAL =
      new Flag("i", "interval", "MS", "Longest wait between checks; default 500");
  static final Flag CAPTURE = of("capture", "trigger|logical|wal", "How changes are captured");
  static final Flag CLEAN = of("clean", null, "Remove this watch's triggers on exit");
  static final Flag KEEP = of("keep", null, "Leave dbw in the database, to go on recording");

  static final Flag ROWS_ONLY =
      of("rows-only", null, "Take rows back across a schema change, and leave the schema");

  static final Flag YES = new Flag("y", "yes", null, "Answer yes to the question");

  static final Flag DEBUG = new Flag("d", "debug", null, "Stack traces and a debug log");
  static final Flag HELP = new Flag("h", "help", null, "This help");
  static final Flag VERSION = of("version", null, "The version");

  static final List<Flag> TARGETS = List.of(CONFIG, REUSE);
  static final List<Flag> STARTS = List.of(LATEST, SINCE, NO, TX);
  static final List<Flag> SELECTIONS = all(STARTS, List.of(UNTIL));

  /** Those with which a watch shows its selection, and exits. */
  static final List<Flag> ENDING = List.of(ONE_OFF, UNTIL, NET);

  static final List<Flag> FILTERS = List.of(TABLES, OP, USER, APP, TAG, ROW, GREP);
  static final List<Flag> COLUMNS = List.of(IGNORE, MASK, CHANGED_ONLY);
  static final List<Flag> DISPLAY =
      List.of(FORMAT, UNMASK, VERBOSE, COLUMN_WIDTH, ROW_WIDTH, PAUSE, NO_FOLD, COLOR);
  static final List<Flag> ALWAYS = List.of(DEBUG, HELP, VERSION);

  static Flag of(String name, @Nullable String value, String help) {
    return new Flag(null, name, value, help);
  }

  @SafeVarargs
  static List<Flag> all(List<Flag>... groups) {
    return Stream.of(groups).flatMap(List::stream).toList();
  }

  Option option() {
    return new Option(letter, name, value != null, help);
  }

  /** Returns the flag as a message names it. */
  @Override
  public String toString() {
    return letter != null ? "-" + letter : "--" + name;
  }
}

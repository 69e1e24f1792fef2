package com.dbw.app;

import java.util.List;

/** One of dbw's commands. */
interface Command {

  /** Returns the word that selects it. */
  String name();

  /** Returns what follows the name in its usage line. */
  String operands();

  /** Returns what it does, in one line. */
  String summary();

  /** Returns its flags, apart from those that every command takes. */
  List<Flag> flags();

  /** Returns command lines for its help. */
  List<String> examples();

  /** Runs it, and returns the exit status. */
  int run(Arguments arguments, Console console);
}

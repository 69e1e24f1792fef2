package com.dbw.app;

import java.util.List;

/** The text of {@code --help}. */
final class Help {
  private static final int FLAG_WIDTH = 26;

  private Help() {}

  static String invocation(Command command) {
    return command instanceof WatchCommand ? "dbw" : "dbw " + command.name();
  }

  static String of(Command command, List<Command> all) {
    StringBuilder text = new StringBuilder(command.summary()).append("\n\nUsage: ");
    text.append((invocation(command) + " " + command.operands()).strip()).append(" [flags]\n");
    if (command.operands().contains("TARGET")) {
      text.append(
          """

          TARGET is one or more database URLs, or -c with config files. Without it, dbw
          offers the YAML files of this folder.
          """);
    }
    text.append("\nExamples:\n");
    command.examples().forEach(example -> text.append("  ").append(example).append('\n'));
    if (command instanceof WatchCommand) {
      text.append("\nOther commands, each with its own --help:\n");
      for (Command other : all.subList(1, all.size())) {
        text.append("  %-11s %s\n".formatted(other.name(), other.summary()));
      }
    }
    text.append("\nFlags:\n");
    for (Flag flag : Flag.all(command.flags(), Flag.ALWAYS)) {
      String usage =
          (flag.letter() == null ? "      --" : "  -" + flag.letter() + ", --")
              + flag.name()
              + (flag.value() == null ? "" : " " + flag.value());
      int padding = FLAG_WIDTH - usage.length();
      text.append(usage).append(padding > 1 ? " ".repeat(padding) : "\n" + " ".repeat(FLAG_WIDTH));
      text.append(flag.help()).append('\n');
    }
    return text.append("\nExit status: 0 done, 1 failed or refused, 2 bad usage or config.\n")
        .toString();
  }
}

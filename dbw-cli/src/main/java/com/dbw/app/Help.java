package com.dbw.app;

import java.util.List;

/** The text of {@code --help}. */
final class Help {
  private static final int WIDTH = 80;
  private static final int FLAG_WIDTH = 26;

  private Help() {}

  static String invocation(Command command) {
    return command instanceof WatchCommand ? "dbw" : "dbw " + command.name();
  }

  /** Breaks a line at spaces, and indents its later parts. A longer word stays whole. */
  static String wrap(String line, int width, int indent) {
    StringBuilder text = new StringBuilder();
    int start = 0;
    for (int room = width; line.length() - start > room; room = width - indent) {
      int end = line.lastIndexOf(' ', start + room);
      end = end > start ? end : line.indexOf(' ', start + room);
      if (end < 0) {
        break;
      }
      text.append(line, start, end).append('\n').append(" ".repeat(indent));
      start = end + 1;
    }
    return text.append(line, start, line.length()).toString();
  }

  static String of(Command command, List<Command> all) {
    StringBuilder text = new StringBuilder(wrap(command.summary(), WIDTH, 0)).append("\n\nUsage: ");
    text.append((invocation(command) + " " + command.operands()).strip()).append(" [flags]\n");
    if (command.operands().contains("TARGET")) {
      text.append(
          """

          TARGET is one or more database URLs, or -c with config files. Without it, dbw
          offers the YAML files of this folder, else takes DATABASE_URL or PG variables.
          """);
    }
    text.append("\nExamples:\n");
    command.examples().forEach(example -> text.append(wrap("  " + example, WIDTH, 6)).append('\n'));
    if (command instanceof WatchCommand) {
      text.append("\nOther commands, each with its own --help:\n");
      for (Command other : all.subList(1, all.size())) {
        text.append(wrap("  %-11s %s".formatted(other.name(), other.summary()), WIDTH, 14))
            .append('\n');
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
      text.append(wrap(" ".repeat(FLAG_WIDTH) + flag.help(), WIDTH, FLAG_WIDTH).strip())
          .append('\n');
    }
    return text.append("\nExit status: 0 done, 1 failed or refused, 2 bad usage or config.\n")
        .toString();
  }
}

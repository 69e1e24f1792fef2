package com.dbw.app;

import com.dbw.UsageException;
import com.dbw.internal.text.Names;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;

/**
 * A parsed command line. Its errors name the flag and what it takes.
 *
 * <p>Make the path for a file's name with {@link NativeText#path}.
 *
 * @param rest the words after {@code --}, untouched
 */
record Arguments(Command command, CommandLine line, List<String> rest) {
  private static final Map<String, String> ALIASES =
      Map.of("--latest-changes", "--latest", "--verboseDiff", "--verbose-diff");

  static Arguments parse(List<String> args, List<Command> commands) {
    int end = args.contains("--") ? args.indexOf("--") : args.size();
    List<String> own = new ArrayList<>(args.subList(0, end));
    own.replaceAll(Arguments::withoutAlias);
    if (!own.isEmpty() && own.get(0).equals("help")) {
      own.remove(0);
      own.add("--help");
    }
    Optional<Command> named =
        commands.stream()
            .filter(each -> !own.isEmpty() && each.name().equals(own.get(0)))
            .findAny();
    named.ifPresent(command -> own.remove(0));
    if (named.orElse(null) instanceof RunCommand
        && end == args.size()
        && Collections.disjoint(own, List.of("-h", "--help", "--version"))) {
      throw RunCommand.noCommand(); // without --, the command's flags would be parsed as dbw's
    }
    Command command = named.orElse(commands.get(0));
    List<String> rest = args.subList(Math.min(end + 1, args.size()), args.size());
    Arguments arguments = new Arguments(command, parse(command, own), rest);
    if (own.stream().anyMatch(NativeText::hasEscapes)) {
      arguments.requireText();
    }
    return arguments;
  }

  /** A file's name may be any bytes. A mask, a query or a URL has a meaning only as text. */
  private void requireText() {
    for (Flag flag : command.flags()) {
      if (flag.value() != null
          && !flag.value().matches("(FILE|PATH).*")
          && values(flag).stream().anyMatch(NativeText::hasEscapes)) {
        throw Invocation.notText("The value of " + flag);
      }
    }
    for (String operand : operands()) {
      if (NativeText.hasEscapes(operand) && !Files.exists(NativeText.path(operand))) {
        throw Invocation.notText("An argument");
      }
    }
  }

  private static CommandLine parse(Command command, List<String> words) {
    List<Flag> flags = Flag.all(command.flags(), Flag.ALWAYS);
    Options options = new Options();
    flags.forEach(flag -> options.addOption(flag.option()));
    try {
      return DefaultParser.builder()
          .setAllowPartialMatching(false)
          .setStripLeadingAndTrailingQuotes(false)
          .get()
          .parse(options, words.toArray(String[]::new));
    } catch (UnrecognizedOptionException e) {
      // The value may be a password.
      String typed = e.getOption().replaceFirst("(?s)^(--[^=]*|-.).*", "$1");
      List<String> names = flags.stream().map(flag -> "--" + flag.name()).toList();
      throw new UsageException(
          "%s See '%s --help'.".formatted(unknown(typed, names), Help.invocation(command)));
    } catch (MissingArgumentException e) {
      Flag flag =
          flags.stream()
              .filter(f -> f.name().equals(e.getOption().getLongOpt()))
              .findAny()
              .orElseThrow();
      throw new UsageException("%s needs a value: %s.".formatted(flag, flag.value()), e);
    } catch (ParseException e) {
      throw new UsageException(e.getMessage() + ". See 'dbw --help'.", e);
    }
  }

  private static String unknown(String typed, List<String> names) {
    boolean ofAnotherCommand =
        Dbw.COMMANDS.stream()
            .flatMap(command -> command.flags().stream())
            .anyMatch(
                flag -> typed.equals("--" + flag.name()) || typed.equals("-" + flag.letter()));
    if (!ofAnotherCommand) {
      return "Unknown flag %s.%s"
          .formatted(typed, typed.startsWith("--") ? Names.suggestion(typed, names) : "");
    }
    boolean meansFrom =
        List.of("-l", "--latest", "--since").contains(typed) && names.contains("--from-xid");
    return "This command has no %s.%s"
        .formatted(typed, meansFrom ? " A time goes with --from." : "");
  }

  private static String withoutAlias(String word) {
    String name = word.split("=", 2)[0];
    return ALIASES.getOrDefault(name, name) + word.substring(name.length());
  }

  List<String> operands() {
    return line.getArgList();
  }

  boolean has(Flag flag) {
    return line.hasOption(flag.name());
  }

  /** Returns the value of each time that a flag was given. */
  List<String> values(Flag flag) {
    return has(flag) ? Arrays.asList(line.getOptionValues(flag.name())) : List.of();
  }

  /** Returns the value of a flag that takes one. */
  Optional<String> value(Flag flag) {
    List<String> values = values(flag);
    if (values.size() > 1) {
      throw new UsageException(flag + " is given twice. Give it once.");
    }
    return values.stream().findAny();
  }

  /** Returns the comma-separated items of each time that a flag was given. */
  List<String> items(Flag flag) {
    List<String> items =
        values(flag).stream()
            .flatMap(value -> Stream.of(value.split(",", -1)))
            .map(String::strip)
            .filter(item -> !item.isEmpty())
            .toList();
    if (items.isEmpty() && has(flag)) {
      throw new UsageException("%s needs a value: %s.".formatted(flag, flag.value()));
    }
    return items;
  }

  int number(Flag flag, int minimum, int defaultValue) {
    return value(flag)
        .map(
            text -> {
              if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < minimum) {
                throw bad(flag, text, "a whole number, " + minimum + " or more");
              }
              return Integer.parseInt(text);
            })
        .orElse(defaultValue);
  }

  <E extends Enum<E>> Optional<E> choice(Flag flag, Class<E> type) {
    return value(flag).map(text -> choice(flag, text, type));
  }

  static <E extends Enum<E>> E choice(Flag flag, String text, Class<E> type) {
    List<String> names =
        Stream.of(type.getEnumConstants())
            .map(each -> each.name().toLowerCase(Locale.ROOT))
            .toList();
    int index = names.indexOf(text.toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw bad(flag, text, "one of " + String.join(", ", names));
    }
    return type.getEnumConstants()[index];
  }

  /** Throws if more than one of these flags is given. */
  void requireAtMostOne(List<Flag> flags) {
    List<Flag> given = flags.stream().filter(this::has).toList();
    if (given.size() > 1) {
      throw new UsageException(
          "%s and %s do not go together. Give one of them.".formatted(given.get(0), given.get(1)));
    }
  }

  static UsageException bad(Flag flag, String value, String expected) {
    return new UsageException("%s takes %s, not '%s'.".formatted(flag, expected, value));
  }
}

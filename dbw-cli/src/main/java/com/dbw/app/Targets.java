package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.History;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.ChecksumCache;
import com.dbw.config.ConfigFile;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.text.Names;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds out which databases a command is about: URLs, config files, or the user's choice. */
final class Targets {
  /** Not {@code host:5432/name}, which lacks its scheme. */
  private static final String URL = "(?s)[A-Za-z][\\w+]+:(?!\\d+(?:/|$)).*";

  /** Not {@code id=5}, which lacks its --row. */
  private static final String CONNECTION_STRING =
      "(?s)(?=\\s*[a-z_]+\\s*=)(.*\\s)?(host|hostaddr|port|dbname|user|service)\\s*=.*";

  private static final String YAML = "(?is).*\\.ya?ml";

  private final Arguments arguments;
  private final Console console;
  private final List<String> urls = new ArrayList<>();
  private final List<Path> files = new ArrayList<>();
  private final ChecksumCache cache = new ChecksumCache(Path.of(""));
  private @Nullable DefaultUrl defaultUrl;

  /** Takes all of the command's operands as targets. */
  Targets(Arguments arguments, Console console) {
    this(arguments, arguments.operands(), console);
  }

  Targets(Arguments arguments, List<String> operands, Console console) {
    this.arguments = arguments;
    this.console = console;
    if (!arguments.rest().isEmpty() && !(arguments.command() instanceof RunCommand)) {
      throw new UsageException("Only 'dbw run' takes a command after --.");
    }
    arguments.requireAtMostOne(Flag.TARGETS);
    requireQuotedConnectionStrings(operands);
    operands.forEach(this::addOperand);
    arguments.items(Flag.CONFIG).forEach(this::addFile);
    if (arguments.has(Flag.REUSE)) {
      files.addAll(cache.lastChosen());
      if (files.isEmpty()) {
        throw new UsageException("No config was chosen in this folder before. Name one with -c.");
      }
    }
    if (urls.isEmpty() && files.isEmpty()) {
      findTarget();
    }
  }

  /** A project's other YAML files, such as docker-compose.yml, do not hide its DATABASE_URL. */
  private void findTarget() {
    List<Path> offered = yamlFiles();
    if (offered.stream().noneMatch(ConfigFile::hasDatabaseSection)) {
      defaultUrl = DefaultUrl.find(Invocation.variables()).orElse(null);
    }
    if (defaultUrl == null) {
      files.addAll(choose(offered));
    } else {
      console.tell("Taking the database from %s.".formatted(defaultUrl.origin()));
      urls.add(defaultUrl.url());
    }
  }

  List<Path> files() {
    return files;
  }

  ChecksumCache cache() {
    return cache;
  }

  List<Target> read() {
    List<Target> targets = new ArrayList<>();
    files.stream()
        .distinct()
        .forEach(file -> targets.add(ConfigFile.read(file, Invocation.variables())));
    urls.stream().distinct().forEach(url -> targets.add(Target.ofUrl(url)));
    Optional<CaptureMode> capture = arguments.choice(Flag.CAPTURE, CaptureMode.class);
    capture.ifPresent(chosen -> targets.replaceAll(target -> target.withCapture(chosen)));
    return targets;
  }

  /** Connects for a command that reads or writes the history. */
  Session connect(View view) {
    Session session = connect(session(tablesOnly(), view));
    try {
      session.requireHistory("'dbw %s' needs a history".formatted(arguments.command().name()));
    } catch (UsageException e) {
      session.close();
      throw e;
    }
    return session;
  }

  /** Connects, and remembers the configs for {@code -R}. */
  Session connect(Session.Builder builder) {
    Session session = builder.connect();
    remember();
    return session;
  }

  /** Connects for a command that takes every kind of source. */
  Session watch(View view) {
    boolean isWatch = arguments.command() instanceof WatchCommand;
    // Under 'dbw run', --net only folds what is recorded anyway.
    boolean onlyLooks = isWatch && Flag.ENDING.stream().anyMatch(arguments::has);
    // Neither a script nor a look at the history has a place for a query's changes.
    boolean withQueries = !view.wholeRows() && !onlyLooks;
    boolean isLive = isWatch && !onlyLooks;
    Session.Builder builder = session(withQueries ? read() : tablesOnly(), view);
    return connect(isLive ? builder.awaitingMissingDatabases() : builder);
  }

  /**
   * Connects for {@code status} and {@code -p}, which cover the objects of every kind of capture.
   */
  Session administer() {
    List<Target> targets =
        read().stream()
            .map(target -> target.withCapture(CaptureMode.TRIGGER).withQueries(List.of()))
            .toList();
    return connect(session(targets, View.ALL));
  }

  private List<Target> tablesOnly() {
    return read().stream().map(Target::tablesOnly).toList();
  }

  /**
   * Returns a builder that has the command's {@code -t}, and uses its console for notices and
   * passwords.
   */
  Session.Builder session(List<Target> targets, View view) {
    Session.Builder builder =
        Session.builder(targets)
            .tables(TableList.of(arguments.items(Flag.TABLES), Flag.TABLES.toString()))
            .view(view)
            .cache(cache)
            .notices(console::tell)
            .passwords(console::askPassword);
    Command command = arguments.command();
    if (command instanceof CopyCommand) {
      return builder; // it resumes by the numbers of one installation, which therefore stays
    }
    if (arguments.has(Flag.KEEP)
        || command instanceof MarkCommand
        || command instanceof ResetCommand) {
      builder.keepTriggers();
    }
    return builder.localHistory(History.defaultFolder());
  }

  void remember() {
    if (!files.isEmpty()) {
      cache.chose(files);
    }
  }

  /** Returns the words that name these targets in another command. No password is among them. */
  List<String> words() {
    List<String> words = new ArrayList<>();
    files.forEach(file -> words.addAll(List.of(Flag.CONFIG.toString(), file.toString())));
    if (defaultUrl == null) { // else that command finds it in the same way
      urls.forEach(url -> words.add(CommandLines.withoutPassword(url)));
    }
    return words;
  }

  static boolean isTarget(String word) {
    return isUrl(word) || word.matches(YAML);
  }

  /** A connection string such as {@code host=localhost dbname=shop} counts as a URL. */
  static boolean isUrl(String word) {
    return word.matches(URL) || word.matches(CONNECTION_STRING);
  }

  /** The shell splits {@code host=staging dbname=shop} into two targets, and neither is meant. */
  private static void requireQuotedConnectionStrings(List<String> operands) {
    long names =
        operands.stream()
            .filter(word -> word.matches("[a-z_]+=\\S*"))
            .map(word -> word.substring(0, word.indexOf('=')))
            .distinct()
            .count();
    if (names > 1 && operands.stream().anyMatch(word -> word.matches(CONNECTION_STRING))) {
      throw new UsageException(
          "Put a connection string in quotes, as in 'host=localhost dbname=shop'.");
    }
  }

  private void addOperand(String word) {
    if (isUrl(word)) {
      urls.add(word);
    } else if (word.matches(YAML)) {
      addFile(word);
    } else if (word.matches("\\d+(\\.\\.\\d*)?")) {
      throw new UsageException(
          "An operation's number goes after --no, as in --no %s.".formatted(word));
    } else if (word.matches("[\\w-]+")) {
      throw new UsageException(strayWord(word));
    } else {
      // The message leaves the word out, since it may be a URL that lacks its scheme but has its
      // password.
      throw new UsageException(
          "A target is a URL that starts with its scheme, as in postgresql://app@localhost/shop, or a config file given with -c.");
    }
  }

  private String strayWord(String word) {
    List<String> commands = Dbw.COMMANDS.stream().map(Command::name).toList();
    Command command = arguments.command();
    if (commands.contains(word)) {
      return "The command comes first: dbw %s TARGET [flags].".formatted(word);
    } else if (command instanceof WatchCommand) {
      return "'%s' is not a command, a URL or a YAML file.%s See 'dbw --help'."
          .formatted(word, Names.suggestion(word, commands));
    }
    return "'%s' is not a URL or a YAML file.%s%s See '%s --help'."
        .formatted(
            word,
            command.flags().contains(Flag.TABLES) ? " A table goes after -t." : "",
            command.flags().contains(Flag.SINCE) ? " A mark goes after --since." : "",
            Help.invocation(command));
  }

  private void addFile(String path) {
    if (path.contains("://") || path.startsWith("jdbc:") || path.matches(CONNECTION_STRING)) {
      throw new UsageException("-c takes config files. Give a URL without -c.");
    }
    try {
      files.add(NativeText.path(path));
    } catch (InvalidPathException e) {
      throw new UsageException("'%s' is not a path here (%s).".formatted(path, e.getReason()), e);
    }
  }

  private List<Path> choose(List<Path> offered) {
    if (offered.isEmpty()) {
      throw new UsageException(
          "Nothing to watch: give a database's URL, or a config with -c, or set DATABASE_URL. 'dbw demo' shows an example.");
    }
    for (int i = 0; i < offered.size(); i++) {
      console.line("%3d. %s".formatted(i + 1, offered.get(i)));
    }
    while (true) {
      String answer =
          console
              .ask(
                  "Choose one or more configs, such as %s:"
                      .formatted(offered.size() > 1 ? "1,2" : "1"))
              .orElseThrow(
                  () ->
                      new UsageException("No config was chosen. Name one with -c, or give a URL."));
      List<Integer> numbers =
          Stream.of(answer.split("[,\\s]+"))
              .map(word -> word.matches("\\d{1,6}") ? Integer.parseInt(word) : 0)
              .toList();
      if (!numbers.isEmpty() && numbers.stream().allMatch(n -> n >= 1 && n <= offered.size())) {
        return numbers.stream().map(number -> offered.get(number - 1)).toList();
      }
      console.tell(
          "Type numbers from 1 to %d, with commas between them.".formatted(offered.size()));
    }
  }

  private static List<Path> yamlFiles() {
    try (Stream<Path> all = Files.list(Path.of(""))) {
      return all.filter(file -> file.toString().matches(YAML) && Files.isRegularFile(file))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new DbwException("Cannot list this folder. Name a config with -c.", e);
    }
  }
}

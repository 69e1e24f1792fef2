package com.dbw.app;

import com.dbw.DbwException;
import com.dbw.Feed;
import com.dbw.Output;
import com.dbw.QueryBaselines;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.UsageException;
import com.dbw.config.Query;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.text.Words;
import com.dbw.render.TerminalText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** {@code dbw query}. It needs only the right to run the query, and creates nothing. */
final class QueryCommand implements Command {
  private static final Flag SQL = Flag.of("sql", "SQL", "The SELECT to watch");
  private static final Flag KEY =
      Flag.of("key", "COLUMNS", "What identifies a row; default _id, else the whole row");
  private static final Flag NAME = Flag.of("name", "NAME", "Keep the baseline between runs");
  private static final Flag ONE_OFF =
      new Flag("o", Flag.ONE_OFF.name(), null, "Show what changed since last time, and exit");
  private static final Flag PEEK = Flag.of("peek", null, "Like -o, but leave the baseline");
  private static final Flag LIST = Flag.of("list", null, "List the baselines, and exit");
  private static final Flag DROP = Flag.of("drop", null, "Remove the named baseline, and exit");

  @Override
  public String name() {
    return "query";
  }

  @Override
  public String operands() {
    return "TARGET --sql SQL";
  }

  @Override
  public String summary() {
    return "Watches the result of any query.";
  }

  @Override
  public List<Flag> flags() {
    return Flag.all(
        Flag.TARGETS,
        List.of(
            SQL, KEY, NAME, ONE_OFF, PEEK, LIST, DROP, Flag.INTERVAL, Flag.OP, Flag.ROW, Flag.GREP),
        Flag.COLUMNS,
        Flag.DISPLAY);
  }

  @Override
  public List<String> examples() {
    return List.of(
        "dbw query -c shop.yml --sql 'select status, count(*) from orders group by 1' --key status",
        "dbw query -c shop.yml --name prices --sql 'select id, price from product' --key id -o",
        "dbw query -c shop.yml --name prices -o");
  }

  @Override
  public int run(Arguments arguments, Console console) {
    arguments.requireAtMostOne(List.of(LIST, DROP, PEEK));
    if (arguments.has(LIST) || arguments.has(DROP)) {
      arguments.requireAtMostOne(List.of(LIST, DROP, SQL, ONE_OFF));
      return arguments.has(LIST) ? list(arguments, console) : drop(arguments, console);
    }
    Display display = new Display(arguments, console);
    View view = display.view();
    Duration interval = Duration.ofMillis(arguments.number(Flag.INTERVAL, 1, 500));
    boolean once = arguments.has(ONE_OFF) || arguments.has(PEEK);
    if (display.isSql()) {
      throw new UsageException(
          "A query's result is no table to redo or undo. Use text, line or json.");
    } else if (arguments.has(KEY) && !arguments.has(SQL)) {
      throw new UsageException("--key goes with --sql. A kept or configured query has its own.");
    } else if (once && arguments.has(SQL) && !arguments.has(NAME)) {
      throw new UsageException("-o and --peek compare with the last run. Add --name NAME.");
    }
    Targets targets = new Targets(arguments, console);
    List<Target> chosen =
        targets.read().stream()
            .map(target -> target.withTables(TableList.ALL).withQueries(queries(target, arguments)))
            .toList();
    Session.Builder builder = targets.session(chosen, view);
    boolean hasBaseline = once || arguments.has(NAME);
    if (arguments.has(PEEK)) {
      builder.peekAtBaselines(QueryBaselines.defaultFolder());
    } else if (hasBaseline) {
      builder.keepBaselines(QueryBaselines.defaultFolder());
    }
    try (Session session = targets.connect(builder)) {
      if (hasBaseline) {
        session.requireAllReachable();
      }
      session.start();
      Output output = display.open(Display.Origin.of(session, !once));
      if (once) {
        session.read(new Selection.Nothing()).run(output);
      } else {
        Feed feed = session.follow(new Selection.Nothing(), interval);
        console.onInterrupt(feed::stop, Duration.ofSeconds(5));
        display.announce(session);
        feed.run(output);
      }
    }
    return Dbw.DONE;
  }

  /** Returns the query that is given, else the config's of that name or all, else the kept one. */
  private static List<Query> queries(Target target, Arguments arguments) {
    Optional<String> name = arguments.value(NAME);
    Optional<String> sql = arguments.value(SQL);
    if (sql.isPresent()) {
      return List.of(new Query(name.orElse(Query.UNNAMED), sql.get(), arguments.items(KEY)));
    } else if (name.isPresent()) {
      return List.of(
          target.queries().stream()
              .filter(query -> query.name().equals(name.get()))
              .findFirst()
              .orElseGet(() -> baselines(target).query(name.get())));
    } else if (target.queries().isEmpty()) {
      throw new UsageException("Give the query with --sql, or a config that has 'queries:'.");
    }
    return target.queries();
  }

  private static int list(Arguments arguments, Console console) {
    List<Target> targets = new Targets(arguments, console).read();
    List<DbwException> unreadable = new ArrayList<>();
    for (Target target : targets) {
      List<QueryBaselines.Entry> entries = baselines(target).list(unreadable::add);
      if (entries.isEmpty() && unreadable.isEmpty()) {
        console.tell("No baseline is kept for this database and login.");
      }
      for (QueryBaselines.Entry entry : entries) {
        String line =
            String.join(
                " | ",
                entry.query().name(),
                Words.count(entry.rows(), "row"),
                Words.time(entry.at()),
                entry.query().sql().replaceAll("\\s+", " "));
        console.print(TerminalText.escape(line) + "\n");
      }
    }
    unreadable.forEach(error -> console.tell(String.valueOf(error.getMessage())));
    return unreadable.isEmpty() ? Dbw.DONE : Dbw.FAILED;
  }

  /** Takes both {@code --name NAME --drop} and {@code --drop NAME}. */
  private static int drop(Arguments arguments, Console console) {
    List<String> operands = new ArrayList<>(arguments.operands());
    String name =
        arguments
            .value(NAME)
            .or(() -> operands.stream().filter(word -> !Targets.isTarget(word)).findFirst())
            .orElseThrow(() -> new UsageException("Say which baseline: --drop NAME."));
    if (!arguments.has(NAME)) {
      operands.remove(name);
    }
    for (Target target : new Targets(arguments, operands, console).read()) {
      baselines(target).drop(name);
      console.tell("Removed the baseline '%s'.".formatted(name));
    }
    return Dbw.DONE;
  }

  private static QueryBaselines baselines(Target target) {
    return new QueryBaselines(QueryBaselines.defaultFolder(), target);
  }
}

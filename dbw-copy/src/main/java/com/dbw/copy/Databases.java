package com.dbw.copy;

import com.dbw.Notice;
import com.dbw.Selection;
import com.dbw.Session;
import com.dbw.TriggerSetup;
import com.dbw.UsageException;
import com.dbw.config.Target;
import com.dbw.internal.source.trigger.TriggerSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/** The operations of watched databases, as events. The triggers stay when it is closed. */
public final class Databases extends EventSource implements AutoCloseable {
  /** One for each database, since each resumes at a number of its own, and at its own time. */
  private final List<Session> sessions = new ArrayList<>();

  private Databases() {}

  /** Connects, and checks the targets. Nothing changes until a copy runs. */
  public static Databases connect(Target... targets) {
    Consumer<Notice> log = notice -> LoggerFactory.getLogger(Copy.class).info("{}", notice);
    return connect(List.of(targets), target -> Session.builder(target).notices(log));
  }

  /**
   * Like {@link #connect(Target...)}, with a session of your own choices for each target, such as
   * filters, masks and a way to ask for passwords.
   */
  public static Databases connect(
      List<Target> targets, Function<Target, Session.Builder> sessions) {
    Databases databases = new Databases();
    try {
      for (Target target : targets) {
        Session session = sessions.apply(target.tablesOnly()).masksOf(targets).connect();
        databases.sessions.add(session);
        session.requireHistory("A copy needs a history");
        session.plan(new Selection.Nothing());
      }
    } catch (RuntimeException e) {
      databases.close();
      throw e;
    }
    return databases;
  }

  /** Returns the triggers of each database, which a copy leaves in place. */
  public List<TriggerSetup> triggers() {
    return sessions.stream().flatMap(session -> session.triggers().stream()).toList();
  }

  @Override
  String name() {
    return "the watched databases";
  }

  @Override
  List<Runnable> start(CopyContext context) {
    Set<String> seen = new HashSet<>();
    List<Runnable> readers = new ArrayList<>();
    for (Session session : sessions) {
      DatabaseReader reader = new DatabaseReader(session, context);
      reader.install();
      TriggerSource database = reader.source();
      // They would write to one source at once, and this run keeps one checkpoint for each source.
      String name = database.database().name();
      if (!seen.add(database.sharedHistory().identity())) {
        throw new UsageException(
            "Two targets lead to database %s. List all its tables in one config.".formatted(name));
      } else if (!seen.add(name + "@" + database.capture().log().advance().lineage())) {
        throw new UsageException(
            "Two targets are physical copies of database %s. Give each a config with a name of its own."
                .formatted(name));
      }
      readers.add(reader);
    }
    return readers;
  }

  @Override
  public void close() {
    sessions.forEach(Session::close);
  }
}

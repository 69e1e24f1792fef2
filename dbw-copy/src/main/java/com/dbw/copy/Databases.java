package com.dbw.copy;

import com.dbw.Selection;
import com.dbw.UsageException;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.feed.View;
import com.dbw.internal.config.ChecksumCache;
import com.dbw.internal.session.Session;
import com.dbw.internal.session.WatchedDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** The operations of watched databases, as events. The triggers stay when it is closed. */
public final class Databases extends EventSource implements AutoCloseable {
  /** One for each database, since each resumes at a number of its own, and at its own time. */
  private final List<Session> sessions = new ArrayList<>();

  private Databases() {}

  /** Connects, and checks the targets. Nothing changes until a copy runs. */
  public static Databases connect(Target... targets) {
    return connect(
        List.of(targets),
        new Session.Options(
            TableList.ALL,
            View.ALL,
            new ChecksumCache(Path.of("")),
            notice -> LoggerFactory.getLogger(Copy.class).info("{}", notice),
            place -> Optional.empty()));
  }

  /** For the CLI, and no part of the API: takes filters, masks and a way to ask for passwords. */
  public static Databases connect(List<Target> targets, Session.Options options) {
    Databases databases = new Databases();
    try {
      for (Target target : targets) {
        Session session =
            new Session(List.of(target.tablesOnly()), options, Target.masksOf(targets));
        databases.sessions.add(session);
        session.requireTriggers("A copy needs a history");
        session.inspect(new Selection.Nothing());
      }
    } catch (RuntimeException e) {
      databases.close();
      throw e;
    }
    return databases;
  }

  /** For the CLI, and no part of the API: returns a session for each database. */
  public List<Session> sessions() {
    return List.copyOf(sessions);
  }

  @Override
  String name() {
    return "the watched databases";
  }

  @Override
  List<Runnable> start(Intake intake) {
    Set<String> seen = new HashSet<>();
    List<Runnable> readers = new ArrayList<>();
    for (Session session : sessions) {
      DatabaseReader reader = new DatabaseReader(session, intake);
      reader.install();
      WatchedDatabase database = session.databases().get(0);
      // They would share a source, and the faster one's psn would hide what the other still owes.
      String name = database.database().name();
      if (!seen.add(database.identity())) {
        throw new UsageException(
            "Two targets lead to database %s. List all its tables in one config.".formatted(name));
      } else if (!seen.add(name + "@" + database.log().advance().lineage())) {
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

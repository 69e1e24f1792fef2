package com.dbw.internal.session;

import com.dbw.UsageException;
import com.dbw.config.CaptureMode;
import com.dbw.config.Query;
import com.dbw.config.TableList;
import com.dbw.config.Target;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.internal.source.ChangeSource;
import com.dbw.internal.source.SourceOptions;
import com.dbw.internal.source.log.LiveLogSource;
import com.dbw.internal.source.logical.LogicalSource;
import com.dbw.internal.source.query.QuerySource;
import com.dbw.internal.source.trigger.TriggerSource;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes the sources that targets ask for. It is the one place that knows each kind. */
public record SourceFactory(SourceOptions options, Function<String, Optional<String>> passwords) {

  /** The standard SQLSTATE for a database that the server does not have. */
  private static final String NO_SUCH_DATABASE = "3D000";

  /**
   * Logs in to each target through its connector. One of several databases may be down.
   *
   * @param awaitsMissing whether all may be, if one of them has yet to be created
   */
  public ConnectedSources connect(
      List<Target> targets, List<Connector> connectors, boolean awaitsMissing) {
    requireSeparateDatabases(targets, connectors);
    ConnectedSources sources = new ConnectedSources();
    try {
      for (int i = 0; i < targets.size(); i++) {
        ManagedLink link = sources.closeLater(new ManagedLink(connectors.get(i)));
        DatabaseException outage = logIn(link);
        Target target = targets.get(i);
        List<ChangeSource> own = new ArrayList<>();
        sources.add(new ConnectedTarget(target, link.database(), own, outage));
        if (target.watchesTables()) {
          own.add(tableSource(target, link));
          // A slow query must not hold up the tables' changes.
          link = sources.closeLater(new ManagedLink(link.connector()));
        }
        boolean alone =
            targets.size() == 1 && !target.watchesTables() && target.queries().size() == 1;
        for (Query query : target.queries()) {
          own.add(new QuerySource(query, target, link, options, alone));
        }
      }
      if (sources.reachable().isEmpty()
          && !(awaitsMissing && sources.targets().stream().anyMatch(SourceFactory::isMissing))) {
        sources.requireAllReachable();
      }
      return sources;
    } catch (RuntimeException e) {
      sources.close();
      throw e;
    }
  }

  private static boolean isMissing(ConnectedTarget target) {
    return target.outage() != null
        && target.outage().getCause() instanceof SQLException cause
        && NO_SUCH_DATABASE.equals(cause.getSQLState());
  }

  private ChangeSource tableSource(Target target, ManagedLink link) {
    // A config's list says what is watched. A URL has none, so it watches just what is shown.
    Target watched = target.file() == null ? target.withTables(listOf(target)) : target;
    return switch (target.capture()) {
      case TRIGGER -> new TriggerSource(watched, link, options);
      case LOGICAL -> new LogicalSource(watched, link, options);
      case WAL -> new LiveLogSource(watched, link, options);
    };
  }

  private TableList listOf(Target url) {
    return url.tables().entries().isEmpty() ? options.scope().list() : url.tables();
  }

  /** Returns the reason if the database is down. */
  private @Nullable DatabaseException logIn(ManagedLink link) {
    try {
      link.logIn(passwords);
      return null;
    } catch (DatabaseException e) {
      if (e.reason() != Reason.UNAVAILABLE) {
        throw e;
      }
      return e;
    }
  }

  /**
   * Refuses two targets on one database unless both use triggers. A transaction that wrote to the
   * tables of both would show as two, and neither would say that it is incomplete.
   */
  private static void requireSeparateDatabases(List<Target> targets, List<Connector> connectors) {
    for (int i = 0; i < targets.size(); i++) {
      for (int j = 0; j < targets.size(); j++) {
        if (i != j
            && targets.get(i).capture() != CaptureMode.TRIGGER
            && targets.get(i).watchesTables()
            && targets.get(j).watchesTables()
            && connectors.get(i).address().equals(connectors.get(j).address())) {
          throw new UsageException(
              ("Two targets lead to database %s, and %s capture would split its transactions"
                      + " between them. List all its tables in one config, or use triggers in both.")
                  .formatted(
                      connectors.get(i).database().name(),
                      targets.get(i).capture() == CaptureMode.WAL ? "WAL" : "logical"));
        }
      }
    }
  }
}

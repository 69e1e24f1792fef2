package com.dbw.postgres.internal.trigger;

import static com.dbw.postgres.internal.trigger.Jooq.own;
import static com.dbw.postgres.internal.trigger.Jooq.text;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.val;

import com.dbw.DbwException;
import com.dbw.postgres.internal.catalog.CatalogFacts;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation.Snapshot;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.TableFacts;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Installation.WatchedTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a database, and creates what a watch needs in it. */
final class Installer {
  private static final int SNAPSHOT_ATTEMPTS = 3;

  /** The SQLSTATEs that installing gets when another dbw installs at the same time. */
  private static final Set<String> CONCURRENT_INSTALL =
      Set.of("23505", "42P06", "42P07", "42723", "XX000");

  /** The SQLSTATE that trial.sql raises. */
  private static final String TRIAL_FAILED = "DBW01";

  private final Sql sql;
  private final WatchRegistry registry;
  private final Jooq jooq;
  private final Scripts scripts = new Scripts();
  private final SchemaCheck check;
  private final TableLocks locks;
  private boolean hasPassedTrial;

  Installer(Sql sql, WatchRegistry registry) {
    this.sql = sql;
    this.registry = registry;
    this.jooq = new Jooq(sql);
    this.check = new SchemaCheck(sql, scripts);
    this.locks = new TableLocks(sql);
  }

  Removal removal() {
    return new Removal(sql, jooq, scripts, check, locks);
  }

  Snapshot snapshot() {
    for (int attempt = 1; ; attempt++) {
      try {
        State state = upgraded();
        Map<String, Triggers> triggers = triggers(state);
        return new Snapshot(
            state,
            CatalogFacts.tables(sql, id -> triggers.getOrDefault(id, Triggers.NONE)),
            state == State.ABSENT ? Map.of() : watches(state));
      } catch (DatabaseException e) {
        // Another dbw may be removing the schema just now.
        if (e.reason() != Reason.NOT_INSTALLED || attempt == SNAPSHOT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /** Brings a schema of an older format to the present one, and returns its state. */
  private State upgraded() {
    SchemaCheck.Result found = check.run();
    if (!found.isOutdated()) {
      return found.state();
    }
    sql.update(scripts.install());
    return check.run().state();
  }

  /** Returns the state of the triggers by table OID, for the tables that have any. */
  private Map<String, Triggers> triggers(State state) {
    String working =
        """
        not exists (select from dbw.repairs(tgrelid))
        and tgrelid not in (select dbw.altered(array(select rel from dbw.dbw_watched)))
        """;
    return sql.map(
        "select tgrelid, %s from pg_catalog.pg_trigger where tgname = 'dbw_truncate'"
            .formatted(state == State.SOUND ? working : "false"),
        row -> Map.entry(row.getString(1), row.getBoolean(2) ? Triggers.WORKING : Triggers.BROKEN));
  }

  private Map<Watch, List<WatchedTable>> watches(State state) {
    try {
      return registry.all();
    } catch (DatabaseException e) {
      if (state == State.DAMAGED && e.reason() == Reason.NOT_INSTALLED) {
        return Map.of();
      }
      throw e;
    }
  }

  void install() {
    if (check.run().state() == State.SOUND) {
      return;
    }
    check.requireInstallable();
    try {
      withTrial(scripts.install());
    } catch (DatabaseException e) {
      throw CONCURRENT_INSTALL.contains(Sql.state(e))
          ? new DatabaseException(Reason.BLOCKED, "Another dbw is installing itself.", e)
          : e;
    }
  }

  /** Runs a script, and commits it only if a trial then shows that triggers can run. */
  private void withTrial(String script) {
    try {
      sql.attempt(script + "select dbw.trial()");
      hasPassedTrial = true;
    } catch (DatabaseException e) {
      if (Sql.state(e).equals(TRIAL_FAILED) && e.getCause() instanceof SQLException cause) {
        String reason = Sql.firstLine(cause);
        throw new DbwException(
            "dbw's triggers would fail every write here, so it creates none: %s%s"
                .formatted(reason, reason.endsWith(";") ? "" : "."));
      }
      throw e;
    }
  }

  void register(Watch watch) {
    jooq.update(
        jooq.dsl()
            .insertInto(own("dbw_watch"))
            .set(text("id"), watch.id())
            .set(text("label"), watch.label())
            .set(text("who"), watch.who())
            .set(field("pid", Long.class), watch.pid())
            .onConflictDoNothing());
  }

  void remember(Watch watch, String fingerprint, String checksum, List<String> remarks) {
    jooq.update(
        jooq.dsl()
            .update(own("dbw_watch"))
            .set(text("fingerprint"), fingerprint)
            .set(text("checksum"), checksum)
            .set(field("remarks", String[].class), remarks.toArray(String[]::new))
            .where(text("id").eq(watch.id())));
  }

  void attach(Watch watch, TableFacts table) {
    if (!hasPassedTrial && table.triggers() != Triggers.WORKING) {
      withTrial("");
    }
    try {
      createTriggers(watch, table);
    } catch (DatabaseException e) {
      throw TableLocks.asRefusal(e, "trigger");
    }
  }

  private void createTriggers(Watch watch, TableFacts table) {
    locks.attempt(
        table.id(),
        table.name(),
        false,
        () ->
            jooq.attempt(
                jooq.dsl()
                    .select(
                        field(
                            "dbw.attach({0}, {1}::oid, {2}, {3})",
                            val(watch.id()),
                            val(table.id()),
                            val(table.partitions().keySet().toArray(String[]::new)),
                            val(table.partitions().values().toArray(String[]::new))))));
  }

  boolean release(Watch watch, WatchedTable table) {
    return locks.attempt(
        table.id(),
        table.name(),
        true,
        () ->
            jooq.attempt(
                jooq.dsl()
                    .select(
                        field(
                            "dbw.release({0}, {1}::oid)::text::char",
                            val(watch.id()), val(table.id())))));
  }
}

package com.dbw.postgres.internal.trigger;

import static com.dbw.postgres.internal.trigger.Jooq.own;
import static com.dbw.postgres.internal.trigger.Jooq.text;
import static org.jooq.impl.DSL.table;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.Installation.State;
import com.dbw.spi.Installation.Watch;
import java.util.List;

/** Takes dbw out of a database: the triggers table by table, and then its own objects. */
final class Removal {
  private static final String STILL_NEEDED = "2BP01";
  private static final String OWN_FUNCTION = "p.proname = 'fire' and n.nspname = 'dbw'";
  private static final String ORIGINAL_FUNCTION =
      "p.proname = 'dbw_audit_func' and p.prorettype = 'trigger'::regtype";

  private final Sql sql;
  private final Jooq jooq;
  private final Scripts scripts;
  private final SchemaCheck check;
  private final TableLocks locks;

  private record Drop(String id, String table, String statements) {}

  Removal(Sql sql, Jooq jooq, Scripts scripts, SchemaCheck check, TableLocks locks) {
    this.sql = sql;
    this.jooq = jooq;
    this.scripts = scripts;
    this.check = check;
    this.locks = locks;
  }

  void purge() {
    State state = check.run().state();
    dropTriggers("(%s or %s)".formatted(OWN_FUNCTION, ORIGINAL_FUNCTION), state);
    dropOriginalObjects();
    if (state == State.ABSENT) {
      return;
    }
    try {
      sql.attempt(scripts.uninstall(false));
    } catch (DatabaseException e) {
      if (Sql.state(e).equals(STILL_NEEDED) && !drops(OWN_FUNCTION).isEmpty()) {
        throw new DatabaseException(
            Reason.BLOCKED, "A dbw that is running puts its triggers back. Stop it.", e);
      }
      throw e;
    }
  }

  void unregister(Watch watch) {
    try {
      jooq.update(jooq.dsl().deleteFrom(own("dbw_watch")).where(text("id").eq(watch.id())));
      if (!jooq.fetch(jooq.dsl().selectOne().from(own("dbw_watch")), row -> true).isEmpty()) {
        return;
      }
      dropTriggers(
          OWN_FUNCTION + " and t.tgname ~ 'truncate_partition' and not c.relispartition",
          State.SOUND);
      sql.attempt(
          """
          lock table dbw.dbw_watch in exclusive mode;
          do $$ begin
            if exists (select from dbw.dbw_watch) then raise dependent_objects_still_exist; end if;
          end $$;
          """
              + scripts.uninstall(true));
    } catch (DatabaseException e) {
      // Another watch has just come, or has just gone and done this.
      if (!Sql.state(e).equals(STILL_NEEDED) && e.reason() != Reason.NOT_INSTALLED) {
        throw e;
      }
    }
  }

  /** Goes on past a table that is blocked, and reports the first such at the end. */
  private void dropTriggers(String condition, State state) {
    DatabaseException blocked = null;
    for (Drop drop : drops(condition)) {
      String lock =
          state == State.SOUND
              ? "select dbw.lock(array(select dbw.members(%s)), 'access exclusive'); "
                  .formatted(drop.id)
              : "set local lock_timeout = 100; ";
      try {
        locks.attempt(
            drop.id,
            drop.table,
            true,
            () -> {
              sql.attempt(lock + drop.statements);
              return true;
            });
      } catch (DatabaseException e) {
        if (e.reason() != Reason.BLOCKED) {
          throw e;
        }
        blocked = blocked == null ? e : blocked;
      }
    }
    if (blocked != null) {
      throw blocked;
    }
  }

  private List<Drop> drops(String condition) {
    return jooq.fetch(
        jooq.dsl()
            .select(
                text("c.oid"),
                text("s.nspname || '.' || c.relname"),
                text(
                    "string_agg(format('drop trigger if exists %I on %I.%I',"
                        + " t.tgname, s.nspname, c.relname), '; ')"))
            .from(table("pg_trigger t"))
            .join(table("pg_proc p"))
            .on("p.oid = t.tgfoid")
            .join(table("pg_namespace n"))
            .on("n.oid = p.pronamespace")
            .join(table("pg_class c"))
            .on("c.oid = t.tgrelid")
            .join(table("pg_namespace s"))
            .on("s.oid = c.relnamespace")
            .where("t.tgparentid = 0")
            .and(condition)
            .groupBy(text("c.oid"), text("s.nspname"), text("c.relname")),
        row -> new Drop(row.getString(1), row.getString(2), row.getString(3)));
  }

  private void dropOriginalObjects() {
    List<String> statements =
        jooq.fetch(
            jooq.dsl()
                .select(text("'drop function ' || p.oid::regprocedure"))
                .from(table("pg_proc p"))
                .where(ORIGINAL_FUNCTION)
                .unionAll(
                    jooq.dsl()
                        .select(text("'drop table ' || c.oid::regclass"))
                        .from(table("pg_class c"))
                        .where("c.relname = 'dbw_audit' and c.relkind = 'r'")
                        .and(
                            "(select count(*) from pg_attribute where attrelid = c.oid"
                                + " and attname in ('table_name', 'old_state', 'new_state')) = 3")),
            row -> row.getString(1));
    statements.forEach(sql::attempt);
  }
}

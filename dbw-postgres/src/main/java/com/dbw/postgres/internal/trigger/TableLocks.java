package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Runs steps that lock a user's table, and names whoever is in the way. Each attempt holds up the
 * table's writers for a moment, so after a transaction has blocked one attempt, no other is made
 * until that transaction has ended.
 */
public final class TableLocks {
  private static final String HOLDERS =
      """
      with recursive member (oid) as (
        select ?::oid union select inhrelid from pg_inherits, member, pg_class c
        where inhparent = member.oid and c.oid = inhrelid and c.relispartition)
      select l.virtualtransaction,
             coalesce('session ' || l.pid || ' (' || concat_ws(', ', a.usename, nullif(a.application_name, ''),
                                                    nullif(a.backend_type, 'client backend')) || ')',
                      'a prepared transaction (see pg_prepared_xacts)')
      from pg_locks l left join pg_stat_activity a using (pid)
      where l.relation in (select oid from member) and l.granted and l.pid is distinct from pg_backend_pid()
        and l.database = (select oid from pg_database where datname = current_database())
        and (? or l.mode not in ('AccessShareLock', 'RowShareLock'))
      order by a.xact_start, l.pid
      """;

  /**
   * The SQLSTATEs that a step gets when another session alters or drops the table, or dbw's
   * objects, at the same time.
   */
  private static final Set<String> CONCURRENT_DDL =
      Set.of("42P01", "42601", "42704", "42710", "3F000", "22004", "23505", "XX000");

  /** The SQLSTATEs of a server that is read-only, out of resources, interrupted or damaged. */
  private static final String FAULT_OF_THE_SERVER = "(25|40|53|57|58|XX)...";

  private final Sql sql;
  private final Set<String> blockers = new HashSet<>();

  private record Holder(String transaction, String description) {}

  public TableLocks(Sql sql) {
    this.sql = sql;
  }

  /**
   * Runs a step and returns its result.
   *
   * @param removes whether it drops triggers, which even a reader of the table is in the way of
   */
  boolean attempt(String id, Object name, boolean removes, BooleanSupplier step) {
    String task = (removes ? "remove the triggers from " : "put triggers on ") + name;
    return attempt(id, removes, task, step);
  }

  /**
   * Runs any step and returns its result.
   *
   * @param readersToo whether even a reader of the table is in its way
   * @param task what it does, as the words after "Cannot"
   */
  public boolean attempt(String id, boolean readersToo, String task, BooleanSupplier step) {
    if (!blockers.isEmpty()) {
      for (Holder holder : holders(id, readersToo)) {
        if (blockers.contains(holder.transaction)) {
          throw blocked(task, holder.description);
        }
      }
    }
    try {
      return step.getAsBoolean();
    } catch (DatabaseException e) {
      if (e.reason() == Reason.BLOCKED) {
        List<Holder> holders = holders(id, readersToo);
        holders.forEach(holder -> blockers.add(holder.transaction));
        throw blocked(task, holders.isEmpty() ? "another session" : holders.get(0).description);
      } else if (CONCURRENT_DDL.contains(Sql.state(e))) {
        throw new DatabaseException(
            Reason.BLOCKED, "Cannot %s while it is being altered.".formatted(task), e);
      }
      throw e;
    }
  }

  /**
   * Returns the error of a step that attaches a table, as {@code REFUSED} if the other tables may
   * well succeed: an event trigger, an extension or the server objects to this one.
   *
   * @param what the table does not take, such as "trigger"
   */
  public static DatabaseException asRefusal(DatabaseException error, String what) {
    return error.reason() == Reason.OTHER
            && error.getCause() instanceof SQLException cause
            && !Sql.state(error).matches(FAULT_OF_THE_SERVER)
        ? new DatabaseException(
            Reason.REFUSED, "takes no %s (%s)".formatted(what, Sql.firstLine(cause)), cause)
        : error;
  }

  private List<Holder> holders(String id, boolean readersToo) {
    return sql.list(HOLDERS, row -> new Holder(row.getString(1), row.getString(2)), id, readersToo);
  }

  private static DatabaseException blocked(String task, String holder) {
    return new DatabaseException(
        Reason.BLOCKED, "Cannot %s until %s ends its transaction.".formatted(task, holder), null);
  }
}

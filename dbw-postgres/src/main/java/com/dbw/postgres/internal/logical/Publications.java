package com.dbw.postgres.internal.logical;

import com.dbw.TableName;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.sql.Sql;
import com.dbw.postgres.internal.trigger.TableLocks;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Installation;
import com.dbw.spi.LogicalCapture.Subscriber;
import com.dbw.spi.Resources;
import java.sql.ResultSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The publications of all watches. They are all that logical capture stores. A watch has a name
 * such as {@code dbw_v1_0123456789abcde}. It streams the publication of that name. Its other
 * publications, which record each table's earlier replica identity, have that name as a prefix. The
 * hex digits are the key of the advisory lock that it holds while it runs.
 */
final class Publications {
  /** The digit is the version of this layout. */
  private static final String PREFIX = "dbw_v1_";

  private static final int KEY_DIGITS = 15;
  private static final String PATTERN = "^" + PREFIX + "[0-9a-f]{" + KEY_DIGITS + "}";
  private static final int GENERATED_COLUMNS_SINCE = 18;

  private static final String WATCHES =
      """
      select watch, max(obj_description(p.oid, 'pg_publication')) filter (where pubname = watch),
             bool_and(pg_has_role(pubowner, 'usage')),
             exists (select from pg_locks
                     where locktype = 'advisory' and objsubid = 1
                       and database = (select oid from pg_database where datname = current_database())
                       and (classid::bigint << 32 | objid::bigint) = ('x0' || right(watch, 15))::bit(64)::bigint)
      from pg_publication p, substring(pubname from ?) watch
      where watch is not null group by watch order by min(p.oid)
      """;

  private static final String MEMBERS =
      """
      select distinct r.prrelid, r.prrelid::regclass::text, n.nspname, c.relname
      from pg_publication p join pg_publication_rel r on r.prpubid = p.oid
        join pg_class c on c.oid = coalesce(pg_partition_root(r.prrelid), r.prrelid)
        join pg_namespace n on n.oid = c.relnamespace
      where starts_with(pubname, ?) order by 3, 4
      """;

  private final Sql sql;
  private final TableLocks locks;

  private record Entry(String watch, @Nullable String description, boolean owned, boolean alive) {}

  private record Member(String id, String name, TableName root) {}

  Publications(Sql sql) {
    this.sql = sql;
    this.locks = new TableLocks(sql);
  }

  static String nameFor(Installation.Watch watch) {
    return PREFIX + watch.id().replace("-", "").substring(0, KEY_DIGITS);
  }

  static long lockKey(String watch) {
    return Long.parseLong(watch.substring(PREFIX.length()), 16);
  }

  /** Returns an SQL expression: why table {@code c} cannot be published, or NULL. */
  static String obstacle() {
    return Resources.text(Publications.class, "obstacle.sql");
  }

  boolean exists(String watch) {
    return sql.query("select from pg_publication where pubname = ?", ResultSet::next, watch);
  }

  void create(String watch, String description) {
    int version = sql.link().call(connection -> connection.getMetaData().getDatabaseMajorVersion());
    // Without the option, an update of a table with such a column and a full identity fails.
    String options =
        version >= GENERATED_COLUMNS_SINCE ? " with (publish_generated_columns = stored)" : "";
    sql.update("create publication " + watch + options + "; " + comment(watch, description));
  }

  static String comment(String watch, String description) {
    return "comment on publication " + watch + " is " + Quote.literal(description);
  }

  /** Publishes a table that stores rows, with whole old rows. */
  void publish(String watch, String id, Object name) {
    alter("publish.sql", watch, id, "set the replica identity of " + name);
  }

  void withdraw(String watch, String id, Object name) {
    alter("withdraw.sql", watch, id, "put back the replica identity of " + name);
  }

  private void alter(String script, String watch, String id, String task) {
    String text =
        Resources.text(Publications.class, script)
            .replace("{obstacle}", obstacle())
            .replace("{pattern}", PATTERN)
            .replace("{watch}", watch)
            .replace("{table}", Long.parseLong(id) + "::oid");
    locks.attempt(
        id,
        true,
        task,
        () -> {
          sql.attempt(text);
          return true;
        });
  }

  /** Removes a watch. If one table is locked, the others still get their replica identity back. */
  void remove(String watch) {
    // This one first: it needs no table's lock, and the rest cannot make a statement fail.
    sql.update("drop publication if exists " + watch);
    DatabaseException blocked = null;
    for (Member member : members(watch)) {
      try {
        withdraw(watch, member.id, member.name);
      } catch (DatabaseException e) {
        if (e.reason() != DatabaseException.Reason.BLOCKED) {
          throw e;
        }
        blocked = e;
      }
    }
    if (blocked != null) {
      throw blocked;
    }
    String empty =
        """
        select quote_ident(pubname) from pg_publication p
        where starts_with(pubname, ?) and not exists (select from pg_publication_rel where prpubid = p.oid)
        """;
    for (String name : sql.list(empty, row -> row.getString(1), watch + "_")) {
      sql.update("drop publication if exists " + name);
    }
  }

  /** Removes the dead watches that this role may remove, and returns how many there were. */
  int removeDead() {
    List<Entry> dead = entries().stream().filter(entry -> entry.owned && !entry.alive).toList();
    dead.forEach(entry -> remove(entry.watch));
    return dead.size();
  }

  void removeAll() {
    entries().forEach(entry -> remove(entry.watch));
  }

  List<Subscriber> subscribers() {
    return entries().stream()
        .map(
            entry ->
                new Subscriber(
                    Objects.requireNonNullElse(entry.description, "an earlier run"),
                    entry.alive,
                    members(entry.watch).stream().map(Member::root).distinct().toList()))
        .toList();
  }

  private List<Entry> entries() {
    return sql.list(
        WATCHES,
        row -> new Entry(row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)),
        PATTERN);
  }

  private List<Member> members(String watch) {
    return sql.list(
        MEMBERS,
        row ->
            new Member(
                row.getString(1),
                row.getString(2),
                new TableName(row.getString(3), row.getString(4))),
        watch);
  }
}

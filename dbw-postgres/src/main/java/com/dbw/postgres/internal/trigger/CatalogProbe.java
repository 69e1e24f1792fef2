package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/**
 * Tells that no DDL has committed, without reading the catalog. Not thread-safe.
 *
 * <p>The server discards a prepared statement's plan when a relation that it names is altered or
 * dropped. So the probe names every relation, and selects an id that is drawn when it is planned.
 * The same id means that all those relations are as they were, and their count shows a new one.
 * Where statements are not kept prepared, every id is new, and the catalog is read each time.
 */
final class CatalogProbe {
  /**
   * Reading the catalog also stores up to which operation it was unchanged, and notices what no
   * plan depends on, such as the role's memberships. So it is not skipped for long.
   */
  private static final Duration LONGEST_TRUST = Duration.ofSeconds(1);

  private static final int USUAL_PREPARE_THRESHOLD = 5;
  private static final String RELATIONS = "from pg_catalog.pg_class where oid >= 16384";

  private final Sql sql;
  private final Set<String> checkedPlans = new HashSet<>();
  private List<String> relations = List.of();
  private String columns = columns();
  private long lastCheck;

  CatalogProbe(Sql sql) {
    this.sql = sql;
  }

  /** Returns the select list that {@link #plan} and {@link #prepareUnlessPooled} read. */
  String selectList() {
    return columns;
  }

  /** Returns the id of the probe's plan, or null if the probe does not name every relation. */
  @Nullable String plan(ResultSet row) throws SQLException {
    return row.getInt("relations") == relations.size() ? row.getString("plan") : null;
  }

  /**
   * Has the driver keep statements prepared, which dbw's own connections do not at first, since a
   * transaction pooler would lose them. A pooler shows by the process id that it makes up at login.
   */
  void prepareUnlessPooled(ResultSet row) throws SQLException {
    if (sql.link().ownsConnections()) {
      PGConnection own = row.getStatement().getConnection().unwrap(PGConnection.class);
      if (own.getPrepareThreshold() == 0 && own.getBackendPID() == row.getInt("pid")) {
        own.setPrepareThreshold(USUAL_PREPARE_THRESHOLD);
      }
    }
  }

  /** Tells whether the catalog is as it was at a recent check. */
  boolean isChecked(@Nullable String plan) {
    return checkedPlans.contains(plan) && System.nanoTime() - lastCheck < LONGEST_TRUST.toNanos();
  }

  /** Call it after the catalog has been checked, with a plan from before a check that passed. */
  void markChecked(@Nullable String plan) {
    List<String> present =
        sql.list("select oid " + RELATIONS + " order by 1", row -> row.getString(1));
    // There is one live plan for each connection of a pool.
    if (!present.equals(relations) || checkedPlans.size() > 100) {
      checkedPlans.clear();
    }
    if (!present.equals(relations)) {
      relations = present;
      columns = columns();
    } else if (plan != null) {
      checkedPlans.add(plan);
      lastCheck = System.nanoTime();
    }
  }

  private String columns() {
    return """
        dbw.plan_id() as plan, pg_catalog.pg_backend_pid() as pid, (select count(*) %s) as relations,
        case when false then array[%s]::regclass[] end
        """
        .formatted(
            RELATIONS,
            relations.stream().map("'%s'::regclass"::formatted).collect(Collectors.joining(",")));
  }
}

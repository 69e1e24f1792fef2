package com.dbw.postgres.internal.undo;

import com.dbw.postgres.internal.sql.OwnSettings;
import com.dbw.postgres.internal.sql.Quote;
import com.dbw.postgres.internal.undo.Schema.Relation;
import com.dbw.spi.RowReader;
import com.dbw.spi.UndoContext;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;

/**
 * Makes a small, plain undo with prepared statements. The server plans a script's DO blocks anew
 * each time, which for a test's few rows is most of the work. The statements and guards are the
 * script's. If one fails, nothing is changed, and the script is run to say why.
 */
final class PreparedWrites {
  private static final int MOST_STEPS = 100;
  private static final String QUERY_CANCELED = "57014";

  /** A plan may have been made while its table was small, so it must find rows by their keys. */
  private static final String BEGIN =
      """
      BEGIN ISOLATION LEVEL READ COMMITTED;
      SELECT set_config('lock_timeout', '100', true), set_config('row_security', 'off', true),
        set_config('jit', 'off', true), set_config('xmloption', 'content', true),
        set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true), %s;
      SET CONSTRAINTS ALL DEFERRED;
      """
          .formatted(OwnSettings.LOCAL);

  /** It follows the writes, whose locks keep the tables as it finds them. */
  private static final String IS_AS_PLANNED =
      """
      SELECT current_setting('session_replication_role') = 'origin' AND NOT EXISTS (
        SELECT FROM unnest(?::text[]::regclass[], ?::bigint[]) v (rel, shape) WHERE shape <> %s)
      """
          .formatted(SchemaReader.SIGNATURE);

  private final UndoPlan plan;
  private final Connection connection;

  PreparedWrites(UndoPlan plan, Connection connection) {
    this.plan = plan;
    this.connection = connection;
  }

  /** Returns false, having changed nothing, if the plan needs the script. */
  boolean attempt() throws SQLException {
    if (!isPlain()) {
      return false;
    }
    try {
      if (write()) {
        commit();
        return true;
      }
    } catch (SQLException e) {
      if (connection.isClosed() || QUERY_CANCELED.equals(e.getSQLState())) {
        rollBack();
        throw e;
      }
    } catch (RuntimeException | Error e) {
      rollBack();
      throw e;
    }
    rollBack();
    return false;
  }

  private boolean isPlain() {
    UndoContext context = plan.replay().context();
    return plan.replay().isUndo()
        && plan.replay().netSteps().size() <= MOST_STEPS
        && context.atLeast().isEmpty()
        && context.checkpoint() == null
        && plan.switches().isEmpty()
        && plan.dropped().isEmpty()
        && !mayReuseKeys()
        && groups().stream().allMatch(group -> new GroupSql(plan, group).canBePrepared());
  }

  private boolean mayReuseKeys() {
    List<String> guards = new ArrayList<>();
    ReusedKeyGuard.writeAll(plan, guards::add);
    return !guards.isEmpty();
  }

  /** Only a redo has more than one phase. */
  private List<StepGroup> groups() {
    return plan.phases().get(0).groups();
  }

  private boolean write() throws SQLException {
    execute(BEGIN + PostgresReplayer.AS_DBW + UndoScript.exactValues(plan));
    for (StepGroup group : groups()) {
      GroupSql sql = new GroupSql(plan, group);
      JsonRows rows = new JsonRows();
      group.forEach((step, index) -> rows.add("", sql.values(step)));
      String steps = rows.takeJson();
      for (String query : sql.childQueries()) {
        if (ask(query, row -> row.getBoolean(1), steps)) {
          return false;
        }
      }
      if (!ask(
          sql.writeQuery(), row -> row.getInt(1) == group.size() && row.getBoolean(2), steps)) {
        return false;
      }
    }
    List<Relation> written = plan.written();
    return ask(
        IS_AS_PLANNED,
        row -> row.getBoolean(1),
        written.stream().map(table -> Quote.name(table.name())).toArray(String[]::new),
        written.stream().mapToLong(Relation::signature).toArray());
  }

  private void commit() throws SQLException {
    execute(
        "SELECT dbw.store_undo(?, ?); COMMIT",
        plan.replay().firstTransaction(),
        plan.replay().context().takenBack().stream()
            .flatMapToLong(range -> LongStream.of(range.first(), range.last()))
            .toArray());
  }

  private void rollBack() throws SQLException {
    if (!connection.isClosed()) {
      execute("ROLLBACK");
    }
  }

  private void execute(String sql, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(sql, values)) {
      statement.execute();
    }
  }

  private boolean ask(String query, RowReader<Boolean> answer, Object... values)
      throws SQLException {
    try (PreparedStatement statement = prepare(query, values)) {
      return RowReader.each(statement.executeQuery(), answer).get(0);
    }
  }

  private PreparedStatement prepare(String sql, Object... values) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }
}

package com.dbw.h2.engine;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import org.h2.api.ErrorCode;
import org.h2.tools.TriggerAdapter;
import org.jspecify.annotations.Nullable;

/** Records each changed row of one table, in the writer's own transaction. Thread-safe. */
public final class CaptureTrigger extends TriggerAdapter {
  private static final String RECORD =
      """
      INSERT INTO dbw.dbw_log (op_no, db_user, app, session_id, tag,
        tx, client, made_at, op, layout_id, old_image, new_image)
      VALUES (0, CURRENT_USER, @dbw_app, SESSION_ID(), @dbw_tag, ?, ?, ?, ?, ?, ?, ?)""";

  private static final String COUNT = "INSERT INTO dbw.dbw_count (counter, n) VALUES (?, ?)";

  private static final Set<Integer> NOT_INSTALLED =
      Set.of(
          ErrorCode.SCHEMA_NOT_FOUND_1,
          ErrorCode.TABLE_OR_VIEW_NOT_FOUND_1,
          ErrorCode.TABLE_OR_VIEW_NOT_FOUND_WITH_CANDIDATES_2,
          ErrorCode.TABLE_OR_VIEW_NOT_FOUND_DATABASE_EMPTY_1);

  private volatile @Nullable TriggerName name;

  @Override
  public void fire(Connection connection, @Nullable ResultSet before, @Nullable ResultSet after)
      throws SQLException {
    TriggerName own = name;
    if (own == null) {
      own = TriggerName.parse(triggerName).orElseThrow();
      name = own;
    }
    try {
      record(connection, own, before, after);
      if (before == null || after == null) {
        count(connection, own, before == null ? 1 : -1);
      }
    } catch (SQLException e) {
      // Someone has dropped dbw's tables. The application goes on, and dbw reports the gap.
      if (!NOT_INSTALLED.contains(e.getErrorCode())) {
        throw e;
      }
    }
  }

  private static void record(
      Connection connection, TriggerName own, @Nullable ResultSet before, @Nullable ResultSet after)
      throws SQLException {
    // After ALTER TABLE, the values would get the wrong names until dbw replaces this trigger.
    ResultSet either = Objects.requireNonNull(before == null ? after : before);
    boolean fits = own.shape().equals(TriggerName.shapeOf(either.getMetaData()));
    Instant now = Instant.now();
    try (PreparedStatement insert = connection.prepareStatement(RECORD)) {
      insert.setString(1, Functions.transactionId(connection));
      insert.setString(2, Functions.clientAddress(connection));
      insert.setLong(3, now.getEpochSecond() * 1_000_000 + now.getNano() / 1000);
      insert.setString(4, before == null ? "I" : after == null ? "D" : "U");
      insert.setString(5, own.layout());
      insert.setString(6, fits && before != null ? RowImage.of(before) : null);
      insert.setString(7, fits && after != null ? RowImage.of(after) : null);
      insert.execute();
    }
  }

  private static void count(Connection connection, TriggerName own, int rows) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(COUNT)) {
      insert.setString(1, own.counter());
      insert.setInt(2, rows);
      insert.execute();
    }
  }
}

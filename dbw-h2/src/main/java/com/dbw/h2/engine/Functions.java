package com.dbw.h2.engine;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.h2.engine.Database;
import org.h2.engine.DbObject;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.mvstore.db.MVTable;
import org.h2.schema.Schema;
import org.h2.schema.Sequence;
import org.h2.table.Column;
import org.h2.table.Table;
import org.h2.util.NetworkConnectionInfo;
import org.jspecify.annotations.Nullable;

/**
 * The functions of schema dbw, for what H2's SQL cannot do, or only by reading the whole catalog.
 * This is the one class that uses H2's engine.
 */
public final class Functions {
  /** Writers queue behind a lock that is asked for, and by default give up after two seconds. */
  private static final int LOCK_TIMEOUT_MS = 300;

  private Functions() {}

  /** Returns an id that no other transaction has had. H2's own start anew with each opening. */
  public static String transactionId(Connection connection) throws SQLException {
    SessionLocal session = session(connection);
    return opening(session.getDatabase()) + "-" + session.getTransaction().getSequenceNum();
  }

  private static String opening(Database database) {
    long nanos = database.getSystemSession().getSessionStart().getTimeNanos();
    return Long.toString(nanos / 1_000_000, Character.MAX_RADIX);
  }

  /** Returns the address that a connection came from, or null for this machine. */
  public static @Nullable String clientAddress(Connection connection) throws SQLException {
    NetworkConnectionInfo network = session(connection).getNetworkConnectionInfo();
    try {
      InetAddress from = network == null ? null : InetAddress.getByAddress(network.getClientAddr());
      return from == null || from.isLoopbackAddress() ? null : from.getHostAddress();
    } catch (UnknownHostException e) {
      return null;
    }
  }

  /**
   * Says what has changed, without reading the catalog.
   *
   * @param since the second text of an earlier answer, or 0
   * @return a text that changes with any DDL on tables, their keys, triggers or sequences; the
   *     moment of this answer; and the names of the triggers on the tables whose rows may have
   *     changed since the given moment
   */
  public static String[] changes(Connection connection, long since) throws SQLException {
    SessionLocal session = session(connection);
    session.getUser().checkAdmin();
    Database database = session.getDatabase();
    long now = database.getModificationDataId();
    long version = 0;
    List<String> answer = new ArrayList<>(List.of("", String.valueOf(now)));
    for (Schema schema : database.getAllSchemasNoMeta()) {
      version += version(schema, session);
      for (var trigger : schema.getAllTriggers()) {
        Table table = trigger.getTable(); // null once another session has dropped the trigger
        String name = trigger.getName();
        if (table != null && name != null && table.getMaxDataModificationId() > since) {
          answer.add(name);
        }
      }
    }
    answer.set(0, opening(database) + " " + version);
    return answer.toArray(String[]::new);
  }

  /** H2's own counter will not do: every SET moves it, and CREATE TRIGGER does not. */
  private static long version(Schema schema, SessionLocal session) {
    long sum = 0;
    for (Table table : schema.getAllTablesAndViews(session)) {
      long hash = version(table) + Objects.hashCode(schema.getName());
      for (Column column : table instanceof MVTable ? table.getColumns() : new Column[0]) {
        hash = mix(hash, Objects.hashCode(column.getName()));
        hash = mix(hash, System.identityHashCode(column.getType()));
        hash = mix(hash, System.identityHashCode(column.getOnUpdateExpression()));
        hash = mix(hash, System.identityHashCode(column.getDefaultExpression()));
        hash = mix(hash, System.identityHashCode(column.getSequence()));
        hash = mix(hash, Boolean.hashCode(column.isGeneratedAlways()));
      }
      sum += hash;
    }
    return sum
        + Stream.of(schema.getAllTriggers(), schema.getAllConstraints(), schema.getAllSequences())
            .flatMap(Collection::stream)
            .mapToLong(Functions::version)
            .sum();
  }

  private static long version(DbObject object) {
    return mix(mix(1, System.identityHashCode(object)), Objects.hashCode(object.getName()));
  }

  private static long mix(long hash, int more) {
    return Long.rotateLeft((hash + more) * 0x9e3779b97f4a7c15L, 31);
  }

  /**
   * Returns five texts for each sequence and identity: its schema; its name, or its table's;
   * nothing, or its column's name; its next value; and its increment.
   */
  public static String[] sequences(Connection connection) throws SQLException {
    SessionLocal session = session(connection);
    session.getUser().checkAdmin();
    List<String> all = new ArrayList<>();
    for (Schema schema : session.getDatabase().getAllSchemasNoMeta()) {
      for (Sequence sequence : schema.getAllSequences()) {
        if (!sequence.getBelongsToTable()) {
          all.addAll(describe(sequence, sequence.getName(), ""));
        }
      }
      for (Table table : schema.getAllTablesAndViews(session)) {
        for (Column column : table instanceof MVTable ? table.getColumns() : new Column[0]) {
          if (column.getSequence() != null) {
            all.addAll(describe(column.getSequence(), table.getName(), column.getName()));
          }
        }
      }
    }
    return all.toArray(String[]::new);
  }

  private static List<String> describe(Sequence sequence, String name, String column) {
    return List.of(
        sequence.getSchema().getName(),
        name,
        column,
        String.valueOf(sequence.getBaseValue()),
        String.valueOf(sequence.getIncrement()));
  }

  /**
   * Waits for a table's writers, and keeps everyone out of it until the transaction ends.
   *
   * @return false if there is no such table
   */
  public static boolean lockTable(Connection connection, String schemaName, String tableName)
      throws SQLException {
    SessionLocal session = session(connection);
    session.getUser().checkAdmin();
    Schema schema = session.getDatabase().findSchema(schemaName);
    Table table = schema == null ? null : schema.findTableOrView(session, tableName);
    if (table == null) {
      return false;
    }
    int timeout = session.getLockTimeout();
    session.setLockTimeout(LOCK_TIMEOUT_MS);
    try {
      table.lock(session, Table.EXCLUSIVE_LOCK);
    } finally {
      session.setLockTimeout(timeout);
    }
    return table.isValid();
  }

  /**
   * Runs DDL without the commit that would release a {@link #lockTable}. H2 takes no lock to create
   * or drop a trigger, so a write that is firing the table's triggers just then would fail.
   */
  public static void runDdl(Connection connection, String sql) throws SQLException {
    SessionLocal session = session(connection);
    session.getUser().checkAdmin();
    session.prepare(sql).update();
  }

  private static SessionLocal session(Connection connection) throws SQLException {
    return (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
  }
}

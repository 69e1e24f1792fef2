package com.dbw.spi.portable;

import com.dbw.Column;
import com.dbw.Table;
import com.dbw.Value;
import com.dbw.Writer;
import com.dbw.spi.AuditLog;
import com.dbw.spi.Installation.Nature;
import com.dbw.spi.Installation.Triggers;
import com.dbw.spi.Link;
import com.dbw.spi.RowReader;
import com.dbw.spi.Sequences;
import com.dbw.spi.TriggerCapture;
import com.dbw.spi.UndoLog;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The part of trigger capture that differs between databases. One thread at a time calls it. Each
 * change can be repeated, and gives up on a lock with {@code BLOCKED}.
 *
 * <p>For each changed row, a trigger inserts one record into {@link OwnTable#LOG}, in the
 * application's own transaction and once the row is locked.
 */
public interface Backend {

  /** Returns the whole of trigger capture, for {@link com.dbw.spi.Dialect#triggers}. */
  static TriggerCapture capture(Link link, Backend backend) {
    Sql sql = new Sql(link, backend);
    Layouts layouts = new Layouts(sql);
    PortableLog log = new PortableLog(sql, backend, layouts);
    return new TriggerCapture(new PortableInstallation(sql, backend, layouts, log), log);
  }

  /** See {@link com.dbw.spi.AuditLog#writerOf}. */
  default Optional<Writer> writerOf(Connection connection) throws SQLException {
    return Optional.empty();
  }

  /** See {@link com.dbw.spi.AuditLog#appNameProperty}. */
  default Optional<String> appNameProperty() {
    return Optional.empty();
  }

  /** Returns the schema of dbw's tables, as SQL, if it is not the connection's current one. */
  default Optional<String> ownSchema() {
    return Optional.empty();
  }

  /** Returns how a connection finds its own records. Without it, none are read before a commit. */
  default Optional<SessionSql> sessionSql() {
    return Optional.empty();
  }

  /** Tells whether READ UNCOMMITTED shows other sessions' records, and so their open writes. */
  default boolean readsUncommitted() {
    return false;
  }

  /** See {@link AuditLog#undoLog}, of which the given log is the rest. */
  default Optional<UndoLog> undoLog(AuditLog log) {
    return Optional.empty();
  }

  /** Stores what the {@link #undoLog} needs of a mark, in the transaction that sets it. */
  default void storeWithMark(String name) {}

  /** Deletes what {@link #storeWithMark} has stored. */
  default void deleteWithMark(String name) {}

  /** See {@link com.dbw.spi.AuditLog#sequences}. The history is the log that will call them. */
  default Optional<Sequences> sequences(AuditLog history) {
    return Optional.empty();
  }

  /** Reads the clock that the triggers use. */
  Instant now();

  /** Returns a statement that locks the row of {@link OwnTable#STATE} until the commit. */
  default String lockState() {
    return "update dbw_state set id = id";
  }

  /** Returns a query for the lowest number in {@link OwnTable#LOG} that reads no other record. */
  default String firstNumberQuery() {
    return "select min(op_no) from dbw_log where op_no > 0";
  }

  /** Returns a text that changes with any table's shape and any of dbw's objects. It is cheap. */
  String fingerprint();

  /** Reads the application's tables, leaving out dbw's own. */
  List<Found> tables();

  /** Returns those of dbw's tables that exist. */
  Set<OwnTable> ownTables();

  /** Tells whether everything else that {@link #install} creates is in order. */
  default boolean isSound() {
    return true;
  }

  /** Creates tables, an index on {@code dbw_log (op_no)}, and whatever else the triggers need. */
  void install(Set<OwnTable> missing);

  /**
   * Gives a table working triggers, in place of any others of dbw's.
   *
   * @return false if it had them already
   */
  boolean createTriggers(Table table);

  /**
   * Waits for the transactions that wrote to a table before its triggers existed, since only their
   * later rows are recorded. Nothing to do where creating a trigger waits for them.
   */
  default void awaitOpenTransactions(Table table) {}

  /**
   * Finds the tables that a statement such as TRUNCATE has changed without firing their triggers.
   *
   * @return by table id, a text that is different after each such statement
   */
  default Map<String, String> truncations() {
    return Map.of();
  }

  /** Removes dbw's triggers from the table with an id, if there are any. */
  void dropTriggers(String tableId);

  /** Removes all of dbw's triggers, and then all that {@link #install} creates. */
  void uninstall();

  /** Removes, in a purge, what other tools that dbw succeeds have left. */
  default void dropLeftovers() {}

  /**
   * Returns what writes a row of a query as the {@link Image} that a trigger would. Without it, a
   * table cannot be shown as it was.
   */
  default Optional<RowReader<String>> imageWriter() {
    return Optional.empty();
  }

  /**
   * Turns a field of an {@link Image} into the column's canonical text.
   *
   * @throws IllegalArgumentException if the field is damaged
   */
  Value decode(Column column, String field);

  /** The expressions for what a trigger would store as {@code session_id} and {@code tx}. */
  record SessionSql(String sessionId, String transactionId) {}

  /**
   * A table as it is now.
   *
   * @param triggers {@code WORKING} only if they were made for exactly this {@link Layouts#id}
   * @param obstacle why it cannot be watched, and the remedy, as a clause after its name
   */
  record Found(Table table, Triggers triggers, @Nullable String obstacle, Nature nature) {}
}

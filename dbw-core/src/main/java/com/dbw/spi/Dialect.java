package com.dbw.spi;

import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Support for one kind of database, found by {@link java.util.ServiceLoader}. Every installed
 * dialect is constructed at each start, so a constructor should load nothing. Dialects hold no
 * state.
 */
public interface Dialect {

  /** Returns the name for a config's {@code type}, in lower case. */
  String type();

  /** Tells whether a URL, JDBC or the database's own kind, is for this dialect. */
  boolean accepts(String url);

  /**
   * Works out where and how to connect, without connecting.
   *
   * @throws UsageException if the config does not say enough, or says it wrongly
   */
  Endpoint endpoint(DatabaseConfig config);

  /**
   * Turns a driver's error into one line with cause and remedy.
   *
   * @param place the {@link Endpoint#place()}
   */
  DatabaseException explain(SQLException error, String place);

  /**
   * Wraps each connection that dbw opens or borrows, also for the user's own work, where the driver
   * lacks something of JDBC's: the client info {@code ApplicationName}, say.
   */
  default Connection adapt(Connection connection) {
    return connection;
  }

  /**
   * Tells whether a database may be lost when its last connection closes. dbw then keeps its own
   * connection open while it watches.
   */
  default boolean endsWithLastConnection(Endpoint endpoint) {
    return false;
  }

  /** Checks or sets up a connection that was just opened or borrowed. */
  default void prepare(Connection connection) throws SQLException {}

  /**
   * Returns the driver's own way to cancel whatever runs on a connection, which dbw calls from
   * another thread after Ctrl-C. Without one, dbw wraps each connection to learn of its statements,
   * and uses {@link java.sql.Statement#cancel}; reach the driver's connection with {@code unwrap}.
   */
  default Optional<Link.Action> canceller() {
    return Optional.empty();
  }

  /** Returns trigger capture for one database. It is used by one thread at a time. */
  TriggerCapture triggers(Link link);

  /** Reads a table's keys from the catalog. The default asks the driver's metadata. */
  default TableKeys keys(Link link, TableName table) {
    return link.call(connection -> JdbcKeys.read(connection, table));
  }

  /** Tells whether its triggers can see the text of a statement. */
  default boolean seesStatements() {
    return false;
  }

  /** Tells whether triggers stay when a watch ends, unless the user says otherwise. */
  default boolean keepsTriggers() {
    return true;
  }

  /** Returns undo and redo for one database. */
  default Replayer replayer(Link link) {
    throw new UsageException("The %s dialect cannot undo or redo changes.".formatted(type()));
  }
}

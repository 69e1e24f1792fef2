package com.dbw.spi;

import com.dbw.TableName;
import com.dbw.spi.Installation.Watch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * Capture from a database's own log of changes, without triggers and without a history. A dialect
 * offers it as a {@link java.util.ServiceLoader} service. It holds no state.
 */
public interface LogicalCapture {
  /** Returns the {@link Dialect#type()} that it serves. */
  String type();

  /** Returns the stream of one watch. Does not connect. */
  ChangeStream stream(Link link, Connections connections, Watch watch);

  /** Returns the watches that have objects in a database. Changes nothing. */
  List<Subscriber> subscribers(Link link);

  /** Cleans up after the watches that ended without doing so, and returns how many there were. */
  int sweep(Link link);

  /** Puts back what any watch has changed. After {@code BLOCKED}, calling again goes on. */
  void purge(Link link);

  /** Opens connections of the stream's own, beside the link's. */
  interface Connections {
    /** Opens one with further driver properties. The caller closes it. */
    Connection open(Map<String, String> properties) throws SQLException;

    /** As {@link Dialect#explain}. */
    DatabaseException explain(SQLException error);
  }

  /**
   * A watch that has objects in the database.
   *
   * @param description who started it, and with what
   * @param alive false if it ended without putting things back
   */
  record Subscriber(String description, boolean alive, List<TableName> tables) {}
}

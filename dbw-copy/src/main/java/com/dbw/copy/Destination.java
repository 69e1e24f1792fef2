package com.dbw.copy;

import com.dbw.DbwException;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.internal.connection.Connector;
import com.dbw.internal.connection.ManagedLink;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.EventTable;
import com.dbw.spi.EventTables;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.Function;

/** The table of a copy, and the connection to it. */
record Destination(ManagedLink link, EventTable table) implements AutoCloseable {

  static Destination open(
      DatabaseConfig config, String table, Function<String, Optional<String>> passwords) {
    Map<String, EventTables> kinds = new TreeMap<>();
    ServiceLoader.load(EventTables.class, Destination.class.getClassLoader())
        .forEach(kind -> kinds.put(kind.type(), kind));
    boolean untyped = config.type() == null && config.connectionString() == null;
    Connector connector =
        Connector.of(
            untyped && kinds.size() == 1
                ? typed(config, kinds.keySet().iterator().next())
                : config);
    EventTables kind = kinds.get(connector.dialect().type());
    if (kind == null) {
      throw new UsageException(
          "dbw cannot copy into a database of type %s. Give one of: %s."
              .formatted(connector.dialect().type(), String.join(", ", kinds.keySet())));
    }
    ManagedLink link = new ManagedLink(connector);
    try {
      link.logIn(passwords);
      return new Destination(link, kind.open(link, table));
    } catch (RuntimeException e) {
      link.close();
      throw e;
    }
  }

  private static DatabaseConfig typed(DatabaseConfig config, String type) {
    return new DatabaseConfig(
        config.name(),
        type,
        config.host(),
        config.port(),
        null,
        config.schema(),
        config.user(),
        config.password(),
        config.driverPath());
  }

  /** Returns the same table on a connection of its own, which is opened on first use. */
  Destination onNewConnection() {
    ManagedLink other = new ManagedLink(link.connector());
    return new Destination(other, table.through(other));
  }

  /** Does work on the table, and gives up on a server that has gone silent. */
  <T> T call(Function<EventTable, T> work) {
    try {
      return link.withTimeout(() -> work.apply(table));
    } catch (DatabaseException e) {
      if (e.reason() == DatabaseException.Reason.NOT_INSTALLED) {
        throw new DbwException(
            "Table %s was dropped or changed. Start the copy again.".formatted(table.name()), e);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    link.close();
  }
}

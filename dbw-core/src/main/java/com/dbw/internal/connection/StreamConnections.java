package com.dbw.internal.connection;

import com.dbw.spi.DatabaseException;
import com.dbw.spi.LogicalCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/** Opens the connections that a stream keeps for itself. */
public record StreamConnections(Connector connector) implements LogicalCapture.Connections {
  @Override
  public Connection open(Map<String, String> properties) throws SQLException {
    return connector.withProperties(properties).open();
  }

  @Override
  public DatabaseException explain(SQLException error) {
    return connector.explain(error);
  }
}

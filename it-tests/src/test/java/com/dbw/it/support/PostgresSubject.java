package com.dbw.it.support;

import com.dbw.config.Target;
import com.dbw.contract.Subject;
import java.sql.Connection;
import java.sql.SQLException;

/** A PostgreSQL database under trigger capture, as its plain owner. */
public class PostgresSubject implements Subject {
  protected final TestDatabase database;

  public PostgresSubject(TestDatabase database) {
    this.database = database;
  }

  @Override
  public Target target() {
    return database.target();
  }

  @Override
  public Connection connect() throws SQLException {
    return database.connect();
  }

  @Override
  public void close() {
    database.close();
  }
}

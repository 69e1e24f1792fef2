package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Link;
import com.dbw.spi.TriggerCapture;

/** The way into this package. */
public final class PostgresTriggers {
  private PostgresTriggers() {}

  /** Returns trigger capture for one database. */
  public static TriggerCapture on(Link link) {
    Sql sql = new Sql(link);
    return new TriggerCapture(new PostgresInstallation(sql), new PostgresAuditLog(sql));
  }
}

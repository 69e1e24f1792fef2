package com.dbw.postgres.internal.trigger;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.Installation;
import com.dbw.spi.Link;
import com.dbw.spi.TriggerCapture;
import java.util.List;

/** The way into this package. */
public final class PostgresTriggers {
  private PostgresTriggers() {}

  /** Returns trigger capture for one database. */
  public static TriggerCapture on(Link link) {
    Sql sql = new Sql(link);
    return new TriggerCapture(new PostgresInstallation(sql), new PostgresAuditLog(sql));
  }

  /** Returns the user's tables for another kind of capture, which ignores their triggers. */
  public static List<Installation.TableFacts> tables(Sql sql) {
    return new Catalog(new Jooq(sql), Installation.State.ABSENT).tables();
  }
}

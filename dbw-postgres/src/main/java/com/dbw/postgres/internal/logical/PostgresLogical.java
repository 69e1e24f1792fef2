package com.dbw.postgres.internal.logical;

import com.dbw.postgres.internal.sql.Sql;
import com.dbw.spi.ChangeStream;
import com.dbw.spi.Installation.Watch;
import com.dbw.spi.Link;
import com.dbw.spi.LogicalCapture;
import java.util.List;

/** Logical capture on PostgreSQL, as the service that core loads. */
public final class PostgresLogical implements LogicalCapture {
  @Override
  public String type() {
    return "postgresql";
  }

  @Override
  public ChangeStream stream(Link link, Connections connections, Watch watch) {
    return new SlotStream(link, connections, watch);
  }

  @Override
  public List<Subscriber> subscribers(Link link) {
    return new Publications(new Sql(link)).subscribers();
  }

  @Override
  public int sweep(Link link) {
    return new Publications(new Sql(link)).removeDead();
  }

  @Override
  public void purge(Link link) {
    new Publications(new Sql(link)).removeAll();
  }
}

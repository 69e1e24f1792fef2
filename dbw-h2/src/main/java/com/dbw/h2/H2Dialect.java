package com.dbw.h2;

import com.dbw.TableKeys;
import com.dbw.TableName;
import com.dbw.UsageException;
import com.dbw.config.DatabaseConfig;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.Dialect;
import com.dbw.spi.Endpoint;
import com.dbw.spi.Link;
import com.dbw.spi.Replayer;
import com.dbw.spi.TriggerCapture;
import com.dbw.spi.portable.Backend;
import com.dbw.spi.portable.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** H2, embedded or as a server. */
public final class H2Dialect implements Dialect {
  @Override
  public String type() {
    return "h2";
  }

  @Override
  public boolean accepts(String url) {
    return url.startsWith(H2Url.PREFIX);
  }

  @Override
  public Endpoint endpoint(DatabaseConfig config) {
    return H2Url.endpoint(config);
  }

  @Override
  public DatabaseException explain(SQLException error, String place) {
    return H2Errors.explain(error, place);
  }

  @Override
  public Connection adapt(Connection connection) {
    return NamedConnection.of(connection);
  }

  @Override
  public void prepare(Connection connection) throws SQLException {
    if (connection.getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED) {
      throw new UsageException(
          "The connection is READ UNCOMMITTED, so dbw would show changes that are then rolled back."
              + " Give dbw a data source or URL with another isolation level.");
    }
  }

  @Override
  public boolean endsWithLastConnection(Endpoint endpoint) {
    return H2Url.isInMemory(endpoint.url());
  }

  /** H2's metadata lists no sequences. */
  @Override
  public TableKeys keys(Link link, TableName table) {
    TableKeys keys = Dialect.super.keys(link, table);
    long free =
        new Sql(link)
            .number(
                """
                select count(*) from information_schema.sequences s
                where sequence_schema = ? and not exists (
                  select 1 from information_schema.columns
                  where locate('."' || s.sequence_name || '"', column_default) > 0)""",
                table.schema());
    return new TableKeys(keys.generated(), keys.foreignKeys(), free > 0);
  }

  @Override
  public TriggerCapture triggers(Link link) {
    return Backend.capture(link, new H2Backend(new Sql(link)));
  }

  /** A write fails if H2 cannot load the trigger's class, as in a later run without this jar. */
  @Override
  public boolean keepsTriggers() {
    return false;
  }

  @Override
  public Replayer replayer(Link link) {
    return new H2Replayer(new Sql(link));
  }
}

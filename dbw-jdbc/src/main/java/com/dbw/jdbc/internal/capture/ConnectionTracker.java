package com.dbw.jdbc.internal.capture;

import com.dbw.Database;
import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.UnwatchedWrite;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.InternalStatements;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps track of one connection. Each method returns or throws what the driver does. */
public interface ConnectionTracker {

  static ConnectionTracker of(Connection connection, CaptureContext context) throws SQLException {
    InternalStatements statements = new InternalStatements(connection);
    Optional<Vendor> vendor = Vendor.of(statements);
    if (vendor.isPresent()) {
      return new TransactionTracker(context, statements, vendor.get());
    }
    String product = connection.getMetaData().getDatabaseProductName();
    return new UnsupportedDatabaseTracker(
        context.dispatcher(),
        new GapNotices(new Database(product, product.toLowerCase(Locale.ROOT))));
  }

  /** Runs a call that does what a command says. A write that comes this way is not captured. */
  @Nullable Object run(Command command, DriverCall call) throws SQLException;

  @Nullable Object capture(Write write, WriteCall writeCall) throws SQLException;

  /** Tells, before a write to unlisted names, whether it may reach a watched table. */
  default boolean mayReachWatched(UnwatchedWrite write) throws SQLException {
    return false;
  }

  /** Returns the vendor, if writes can be captured. */
  Optional<Vendor> vendor();

  /**
   * Runs statements in one transaction, even in auto-commit, and passes on its commit's warnings.
   */
  default @Nullable Object inOneTransaction(DriverCall call, Consumer<SQLWarning> warnings)
      throws SQLException {
    return call.run();
  }

  /** Within a transaction, runs the entries of a batch so that they stand or fall together. */
  default @Nullable Object atomically(DriverCall entries) throws SQLException {
    return entries.run();
  }

  /** Notes a failure of a statement that did not come this way. */
  default void failed() {}

  /** Notes that the application can now get around the proxy. */
  default void unwrapped() {}

  /** Notes that the application has closed the connection. */
  default void closed() {}

  /** Cancels dbw's own statement, from any thread. */
  default void cancel() throws SQLException {}
}

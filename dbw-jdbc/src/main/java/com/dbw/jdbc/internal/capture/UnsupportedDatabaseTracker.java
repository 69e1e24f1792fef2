package com.dbw.jdbc.internal.capture;

import com.dbw.jdbc.internal.sql.Command;
import com.dbw.jdbc.internal.sql.Write;
import com.dbw.jdbc.internal.vendor.Vendor;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** For a database or driver that the proxy does not know: each write yields a notice. */
record UnsupportedDatabaseTracker(EventDispatcher dispatcher, GapNotices gaps)
    implements ConnectionTracker {

  @Override
  public @Nullable Object run(Command command, DriverCall call) throws SQLException {
    Object result = call.run();
    if (command instanceof Write || command instanceof Command.Opaque) {
      dispatcher.announce(gaps.statement("the proxy does not know this database or driver"));
    }
    return result;
  }

  @Override
  public @Nullable Object capture(Write write, WriteCall writeCall) throws SQLException {
    return run(write, writeCall::runUntouched);
  }

  @Override
  public Optional<Vendor> vendor() {
    return Optional.empty();
  }
}

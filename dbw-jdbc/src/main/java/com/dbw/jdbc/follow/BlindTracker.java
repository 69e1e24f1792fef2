package com.dbw.jdbc.follow;

import com.dbw.jdbc.sql.Command;
import com.dbw.jdbc.sql.Write;
import com.dbw.jdbc.vendor.Vendor;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** For a database or driver that the proxy does not know: each write yields a notice. */
record BlindTracker(Dispatch dispatch, Gaps gaps) implements Tracker {

  @Override
  public @Nullable Object run(Command command, Call call) throws SQLException {
    Object result = call.run();
    if (command instanceof Write || command instanceof Command.Opaque) {
      dispatch.announce(gaps.statement("the proxy does not know this database or driver"));
    }
    return result;
  }

  @Override
  public @Nullable Object follow(Write write, Attempt attempt) throws SQLException {
    return run(write, attempt::runUntouched);
  }

  @Override
  public Optional<Vendor> vendor() {
    return Optional.empty();
  }
}

package com.dbw.internal.provision;

import com.dbw.internal.connection.ManagedLink;
import com.dbw.spi.DatabaseException;
import com.dbw.spi.DatabaseException.Reason;
import com.dbw.spi.LogicalCapture;
import java.util.Optional;
import java.util.function.Consumer;

/** What a logical capture leaves in a database when it is killed. */
public final class LogicalCleanup {
  private final ManagedLink link;
  private final Optional<LogicalCapture> logical;

  public LogicalCleanup(ManagedLink link) {
    this.link = link;
    this.logical = link.connector().service(LogicalCapture.class, LogicalCapture::type);
  }

  /** Removes what it can. A failure is only reported: it is about another run, not this one. */
  public void sweep(Consumer<String> tell) {
    try {
      if (logical.isPresent() && logical.get().sweep(link) > 0) {
        tell.accept("Cleaned up after a logical capture that did not end in order.");
      }
    } catch (DatabaseException e) {
      if (e.reason() == Reason.UNAVAILABLE) {
        throw e;
      }
      tell.accept(
          e.getMessage() + " An earlier run left that to do; the next start, or -p, does it.");
    }
  }

  /** Tells whether any logical capture has objects here. One that runs now may yet be killed. */
  public boolean mayRemain() {
    return logical.isPresent() && !logical.get().subscribers(link).isEmpty();
  }
}

package com.dbw.internal.pipeline;

import com.dbw.Event;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import com.dbw.Transaction;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands events to an output, and tells it where transactions end. */
public final class TransactionDelimiter {
  private final Output output;
  private @Nullable Transaction open;

  public TransactionDelimiter(Output output) {
    this.output = output;
  }

  /** Passes on an event. An operation of another transaction ends the open one. */
  public void deliver(Event event) {
    if (event instanceof Operation operation) {
      if (!continues(event)) {
        endTransaction();
      }
      open = operation.transaction();
      output.operation(operation);
    } else {
      output.notice((Notice) event);
    }
  }

  /** Ends the open transaction, if there is one. */
  public void endTransaction() {
    if (open != null) {
      open = null;
      output.endTransaction();
    }
  }

  /** Ends the open transaction with a notice that it is incomplete. The message takes its id. */
  void endEarly(Notice.Cause cause, String message) {
    if (open != null) {
      output.notice(Notice.now(open.database(), cause, null, message.formatted(open.id())));
      endTransaction();
    }
  }

  boolean isOpen() {
    return open != null;
  }

  boolean continues(Event event) {
    // The ids first: a record's own equals is slow under C1, the only JIT that the CLI uses.
    return open != null
        && event instanceof Operation operation
        && open.id().equals(operation.transaction().id())
        && Objects.equals(open, operation.transaction());
  }
}

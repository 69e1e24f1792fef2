package com.dbw.app;

import com.dbw.ForwardingOutput;
import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;
import java.util.function.DoubleConsumer;

/**
 * A progress bar that is erased before anything else is written to its terminal. The reader's
 * thread advances it.
 */
final class WalProgress implements DoubleConsumer, AutoCloseable {
  private static final int STEPS = 1000;

  private final Console console;
  private final ProgressBar bar;
  private boolean isClosed;

  WalProgress(Console console) {
    this.console = console;
    this.bar = new ProgressBar(console, "Reading the WAL", STEPS);
  }

  @Override
  public synchronized void accept(double done) {
    if (!isClosed) {
      bar.show((long) (done * STEPS));
    }
  }

  synchronized void tell(String message) {
    bar.close();
    console.tell(message);
  }

  synchronized void tell(Notice notice) {
    bar.close();
    console.tell(notice);
  }

  Output around(Output output, boolean printsAtEnd) {
    return new ForwardingOutput(output) {
      private boolean hasBegun = printsAtEnd;

      @Override
      public void operation(Operation operation) {
        if (!hasBegun && Screen.outIsTerminal()) {
          close();
        }
        hasBegun = true;
        super.operation(operation);
      }

      @Override
      public void notice(Notice notice) {
        synchronized (WalProgress.this) {
          bar.close();
          super.notice(notice);
        }
      }

      @Override
      public void finish() {
        close();
        super.finish();
      }
    };
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      bar.close();
    }
  }
}

package com.dbw;

import java.util.function.Consumer;

/** Passes everything on to another output. A subclass overrides what it wants to see. */
public abstract class ForwardingOutput implements Output {
  private final Output output;

  protected ForwardingOutput(Output output) {
    this.output = output;
  }

  /** Returns an output that shows each operation to an observer before it passes it on. */
  public static Output observed(Output output, Consumer<Operation> observer) {
    return new ForwardingOutput(output) {
      @Override
      public void operation(Operation operation) {
        observer.accept(operation);
        super.operation(operation);
      }
    };
  }

  @Override
  public void operation(Operation operation) {
    output.operation(operation);
  }

  @Override
  public void endTransaction() {
    output.endTransaction();
  }

  @Override
  public void notice(Notice notice) {
    output.notice(notice);
  }

  @Override
  public void flush() {
    output.flush();
  }

  @Override
  public void finish() {
    output.finish();
  }
}

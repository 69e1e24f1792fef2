package com.dbw.feed;

import com.dbw.Notice;
import com.dbw.Operation;
import com.dbw.Output;

/** Passes everything on to another output. A subclass overrides what it wants to see. */
public abstract class ForwardingOutput implements Output {
  private final Output output;

  protected ForwardingOutput(Output output) {
    this.output = output;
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

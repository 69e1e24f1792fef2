package com.dbw.internal.source;

import com.dbw.feed.View;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.spi.AuditSource;
import java.util.function.UnaryOperator;

/** One source's changes between two moments. */
public interface SourceRecording extends AutoCloseable {

  /** Returns once all that has committed by now is part of it. */
  void end();

  /** After the end: returns the events from the start. Use one at a time. */
  AuditSource events();

  /** Returns the source's filter, under an adjusted view. */
  EventFilter filter(UnaryOperator<View> adjust);

  /** Tells whether the source reports only the net effect on each row, as a query does. */
  default boolean isNet() {
    return false;
  }

  @Override
  void close();
}

package com.dbw.copy;

import java.util.concurrent.atomic.LongAdder;

/** What the readers and the writer of one run share. */
record CopyContext(
    CopySettings settings,
    Destination destination,
    BatchQueue batches,
    Progress progress,
    LongAdder skips) {

  CopyContext(CopySettings settings, Destination destination, BatchQueue batches) {
    this(
        settings,
        destination,
        batches,
        new Progress(destination, settings.messages()),
        new LongAdder());
  }

  /** Returns how many events the readers have passed over as copied before. */
  long skipped() {
    return skips.sum();
  }
}

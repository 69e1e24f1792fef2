package com.dbw.copy;

import java.util.concurrent.atomic.LongAdder;

/** The copy as its readers see it. */
record Intake(Settings settings, Destination destination, Batches batches, LongAdder skips) {

  Intake(Settings settings, Destination destination, Batches batches) {
    this(settings, destination, batches, new LongAdder());
  }

  /** Returns how many events the readers have passed over as copied before. */
  long skipped() {
    return skips.sum();
  }
}

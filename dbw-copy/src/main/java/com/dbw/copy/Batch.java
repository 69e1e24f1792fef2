package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the writer stores in one go. */
final class Batch {
  final List<Entry> events = new ArrayList<>();
  final List<Reject> rejects = new ArrayList<>();
  final List<Gap> gaps = new ArrayList<>();

  /** By source, how far it has been read once this batch is committed. */
  final Map<String, Progress.Position> positions = new HashMap<>();

  /** Run once this batch, every earlier one and their checkpoints are committed. */
  final List<Runnable> callbacks = new ArrayList<>();

  /** About the bytes that it holds; 0 while it is empty. */
  long weight;

  /** When its first content came, by {@link System#nanoTime}. */
  long since;

  /**
   * A gap in a history.
   *
   * @param mayRepeat whether an earlier run has read this far, and so may have reported it
   */
  record Gap(Reject reject, boolean mayRepeat) {}

  boolean hasOnlyEvents() {
    return !events.isEmpty() && events.size() == records();
  }

  int records() {
    return events.size() + rejects.size() + gaps.size();
  }
}

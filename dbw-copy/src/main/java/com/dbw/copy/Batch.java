package com.dbw.copy;

import com.dbw.spi.EventTable.Entry;
import com.dbw.spi.EventTable.Reject;
import java.util.ArrayList;
import java.util.List;

/** What the writer stores in one go. */
final class Batch {
  final List<Entry> events = new ArrayList<>();
  final List<Reject> rejects = new ArrayList<>();
  final List<Reject> gaps = new ArrayList<>();

  /** Run once this batch, and so every earlier one, is committed. */
  final List<Runnable> receipts = new ArrayList<>();

  /** About the bytes that it holds; 0 while it is empty. */
  long weight;

  /** When its first content came, by {@link System#nanoTime}. */
  long since;

  boolean hasOnlyEvents() {
    return !events.isEmpty() && events.size() == records();
  }

  int records() {
    return events.size() + rejects.size() + gaps.size();
  }
}

package com.dbw.internal.source;

import com.dbw.Feed;
import com.dbw.History;
import com.dbw.Reset;
import com.dbw.Selection;
import com.dbw.TableName;
import com.dbw.Timeline;
import com.dbw.Timeline.NoticeEntry;
import com.dbw.Undo;
import com.dbw.feed.View;
import com.dbw.internal.history.SelectedRange;
import com.dbw.internal.history.SelectionResolver;
import com.dbw.internal.pipeline.EventFilter;
import com.dbw.internal.pipeline.NetFeed;
import com.dbw.internal.pipeline.Pipeline;
import com.dbw.spi.AuditLog.Extent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** What a session does with a source that has a history. */
public interface SourceHistory extends History {

  /** Checks a selection, and changes nothing. */
  void plan(Selection selection);

  /** Returns each name that a table has had in the history, with that table's other names. */
  Map<TableName, Set<TableName>> formerNames();

  /**
   * Offers another source's history. If both are the same, this one reads for both from now on, so
   * that each change shows once and nothing is deleted before both have passed it.
   *
   * @param reachable whether the two databases can be asked who they are
   * @return whether they are the same
   */
  boolean join(SourceHistory other, boolean reachable);

  /** Fixes the end of what is stored now, so that a selection can be turned into numbers. */
  Reading open(Selection selection);

  /** Like {@link #open}, under an adjusted view. */
  Reading open(Selection selection, UnaryOperator<View> adjust);

  /** Returns its filter, under an adjusted view. */
  EventFilter filter(UnaryOperator<View> adjust);

  /** Returns it as a timeline. The session must be planned. */
  Timeline timeline();

  /** Returns what reads it into memory. */
  ChangeCollector collector();

  /** Throws if the dialect cannot undo. */
  void requireUndo();

  /** Prepares the undo of a selection. */
  Undo undo(Selection selection);

  /** Prepares the undo of the whole, unmasked operations that an input gives. */
  Undo undo(Pipeline.Input operations);

  /** Prepares a reset. It runs {@code plan} before each reading of the history. */
  Reset reset(String mark, boolean rowsOnly, Runnable plan);

  /** The history up to one moment. */
  interface Reading {
    /** Returns what was stored at that moment. */
    Extent extent();

    /** Returns what turns a selection into a range. "The latest 20" spans all histories. */
    SelectionResolver resolver();

    /** Returns the operations of a range and, if live, all that come after them. */
    Pipeline.Input input(SelectedRange range, boolean live);

    /** Returns the notices that {@link #input} would give, unfiltered, and reads no operation. */
    List<NoticeEntry> notices(SelectedRange range);
  }

  /** Returns an input for a selection from each history, in the same order. */
  static List<Pipeline.Input> select(
      List<? extends SourceHistory> histories, Selection selection, boolean live) {
    return read(
        histories.stream().map(history -> history.open(selection)).toList(), selection, live);
  }

  /** Returns a feed of a selection's net effect in each history. */
  static Feed selectNet(List<? extends SourceHistory> histories, Selection selection) {
    List<Reading> readings =
        histories.stream().map(each -> each.open(selection, View::whole)).toList();
    List<Pipeline.Input> inputs = read(readings, selection, false);
    return new NetFeed(
        IntStream.range(0, inputs.size())
            .mapToObj(
                i -> new NetFeed.Part(inputs.get(i), histories.get(i).filter(View::unfiltered)))
            .toList());
  }

  /** Returns an input for a selection from each reading, in the same order. */
  static List<Pipeline.Input> read(List<Reading> readings, Selection selection, boolean live) {
    List<SelectedRange> ranges =
        readings.isEmpty()
            ? List.of()
            : SelectionResolver.resolve(
                selection, readings.stream().map(Reading::resolver).toList());
    return IntStream.range(0, readings.size())
        .mapToObj(i -> readings.get(i).input(ranges.get(i), live))
        .toList();
  }
}

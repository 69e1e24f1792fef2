package com.dbw.internal.undo;

import com.dbw.TableName;
import com.dbw.UndoRefusedException;
import com.dbw.internal.text.Words;
import com.dbw.spi.UndoLog;
import com.dbw.spi.UndoLog.Sequence;
import com.dbw.spi.UndoLog.SequenceValue;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Decides what a reset does with each sequence. It winds one back only if no row that stays can
 * have drawn from it. A sequence that no table names, such as an ORM's, may serve any table.
 */
final class ResetSequences {
  private final List<SequenceValue> exact = new ArrayList<>();
  private final List<SequenceValue> atLeast = new ArrayList<>();
  private final List<TableName> moved = new ArrayList<>();
  private final List<TableName> shared = new ArrayList<>();
  private final List<TableName> foreign = new ArrayList<>();
  private final List<TableName> createdOrDropped = new ArrayList<>();

  /**
   * Reads the sequences.
   *
   * @param coversAll whether the tables that are reset are all that the database has
   * @throws UndoRefusedException if the value that one of them had at the mark is not known
   */
  ResetSequences(UndoLog log, String mark, Set<TableName> tables, boolean coversAll) {
    for (Sequence sequence : log.sequences(mark)) {
      List<TableName> users = sequence.users();
      if (!users.isEmpty() && Collections.disjoint(users, tables)) {
        continue;
      }
      boolean mayHaveMoved =
          sequence.marked() == null || !sequence.marked().equals(sequence.present());
      if (!(users.isEmpty() ? coversAll : tables.containsAll(users))) {
        if (sequence.exists() && mayHaveMoved) {
          shared.add(sequence.name());
        }
        if (sequence.marked() != null && !users.isEmpty()) {
          atLeast.add(sequence.marked());
        }
      } else if (users.isEmpty() && sequence.exists() && !sequence.isOwn()) {
        if (mayHaveMoved) {
          foreign.add(sequence.name());
        }
      } else if (!sequence.exists() || !sequence.existed()) {
        createdOrDropped.add(sequence.name());
      } else if (sequence.marked() == null || sequence.present() == null) {
        throw new UndoRefusedException(
            "The sequence %s could not be read. Connect as its owner, and set the mark again."
                .formatted(sequence.name()));
      } else {
        exact.add(sequence.marked());
        if (mayHaveMoved) {
          moved.add(sequence.name());
        }
      }
    }
  }

  /** Returns those that are set to their values at the mark. */
  List<SequenceValue> exact() {
    return exact;
  }

  /** Returns those that stay, unless they are behind the rows that come back. */
  List<SequenceValue> atLeast() {
    return atLeast;
  }

  /** Returns those of {@link #exact} that have moved. */
  List<TableName> moved() {
    return moved;
  }

  /** Returns those that are new since the mark, or gone. That is a schema change. */
  List<TableName> createdOrDropped() {
    return createdOrDropped;
  }

  /** Returns a sentence for each reason why some are not put back. */
  List<String> remarks() {
    List<String> remarks = new ArrayList<>();
    remark(remarks, shared, "a table that is not watched may draw from %s");
    remark(remarks, foreign, "another role owns %s");
    remark(remarks, createdOrDropped, "the schema has gained or lost %s since the mark");
    return remarks;
  }

  private static void remark(List<String> remarks, List<TableName> names, String reason) {
    if (!names.isEmpty()) {
      boolean one = names.size() == 1;
      remarks.add(
          "The %s %s %s not put back: %s."
              .formatted(
                  one ? "sequence" : "sequences",
                  Words.abridged(names),
                  one ? "is" : "are",
                  reason.formatted(one ? "it" : "them")));
    }
  }
}

package com.dbw.internal.undo;

import com.dbw.Notice;
import com.dbw.Notice.Cause;
import com.dbw.SchemaChange;
import com.dbw.Table;
import com.dbw.UndoRefusedException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Refuses an undo script across a schema change, for a source without a history. Its changes have
 * no numbers, so their times place them.
 *
 * @param changes those that the source knows, each with its {@link Notice#change}
 */
public record ScriptSchemaCheck(Supplier<List<Notice>> changes) {

  /** Refuses the rows of a table that has since been converted, reshaped, dropped or made anew. */
  public void requireRowsFit(ReplayBuffer buffer) {
    if (!buffer.isUndo()) {
      return;
    }
    for (Notice notice : since(buffer.earliest()).toList()) {
      if (buffer.firstNumbers().keySet().stream().anyMatch(table -> outdates(notice, table))) {
        throw new UndoRefusedException(
            "The rows may be older than this schema change, so no script can take them back: %s."
                .formatted(SchemaGuard.abridged(notice.message())));
      }
    }
  }

  /** Refuses a change among the buffer's events, or of a time from its first one to an end. */
  public void requireNoneUntil(Instant end, ReplayBuffer buffer, String remedy) {
    if (!buffer.isUndo()) {
      return;
    }
    Stream.concat(
            buffer.schemaChanges().stream(),
            since(buffer.earliest()).filter(notice -> !notice.at().isAfter(end)))
        .findFirst()
        .ifPresent(
            notice -> {
              throw new UndoRefusedException(
                  "It would cross a schema change, which undo cannot take back: %s. %s"
                      .formatted(SchemaGuard.abridged(notice.message()), remedy));
            });
  }

  private Stream<Notice> since(Instant time) {
    return changes.get().stream().filter(notice -> !notice.at().isBefore(time));
  }

  /** Rows that already have the new columns came after the change, whatever its time says. */
  private static boolean outdates(Notice notice, Table table) {
    SchemaChange change = Objects.requireNonNull(notice.change());
    return notice.cause().outdatesRows()
        && change.tables().get(0).id().equals(table.id())
        && !(notice.cause() == Cause.COLUMNS_CHANGED
            && columns(table).equals(columns(change.latest().table())));
  }

  private static List<String> columns(Table table) {
    return table.columns().stream().map(column -> column.id() + " " + column.name()).toList();
  }
}

package com.dbw.internal.undo;

import com.dbw.Output;
import com.dbw.TableName;
import com.dbw.spi.UndoContext.Checkpoint;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/**
 * The history from a mark, or from its latest checkpoint, up to now.
 *
 * @param start the time of that mark or checkpoint
 * @param tables the watch's tables, with or without triggers
 * @param coversAll whether the database has no others
 * @param next what taking these operations back leaves for the next reading
 */
public record MarkReading(
    Instant start,
    List<TableName> tables,
    boolean coversAll,
    Consumer<Output> feed,
    Checkpoint next) {}

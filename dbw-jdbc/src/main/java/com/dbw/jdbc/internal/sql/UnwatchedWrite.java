package com.dbw.jdbc.internal.sql;

import com.dbw.TableName;
import java.util.List;

/**
 * A statement that writes to names which the watcher's table list does not cover. Only the database
 * can tell whether one is a view, a partition or a child of a table that it does cover.
 *
 * @param otherwise what the statement is if none of the names is
 */
public record UnwatchedWrite(List<TableName> names, Plain otherwise) implements Command {}

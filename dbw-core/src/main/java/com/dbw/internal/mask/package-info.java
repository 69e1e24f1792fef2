/**
 * Decides which columns are masked or ignored, for every source.
 *
 * <ul>
 *   <li>{@link KnownColumns} refuses, at the start, a mask that names no column.
 *   <li>{@link ColumnRules} decides for a table. It follows renames through the {@link
 *       LayoutHistory}, and asks {@link MaskTypos} about a mask that matches nothing.
 *   <li>{@link QueryMasks} decides for a query's result, whose columns {@link ColumnLineage} traces
 *       back to those of tables.
 *   <li>{@link LogMasks} decides for a mined log.
 * </ul>
 */
@NullMarked
package com.dbw.internal.mask;

import org.jspecify.annotations.NullMarked;

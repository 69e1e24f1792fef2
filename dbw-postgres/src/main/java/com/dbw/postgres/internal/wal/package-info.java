/**
 * Past changes from the write-ahead log. The log is read twice: once for what was committed and how
 * the tables changed, and once for the rows.
 */
@NullMarked
package com.dbw.postgres.internal.wal;

import org.jspecify.annotations.NullMarked;

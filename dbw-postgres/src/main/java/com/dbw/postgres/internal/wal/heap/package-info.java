/**
 * The tuples of tables, followed through the log. A tuple is held as it is logged: from byte 18 of
 * its header on. Internal.
 */
@NullMarked
package com.dbw.postgres.internal.wal.heap;

import org.jspecify.annotations.NullMarked;

/** Keeps mined operations in a table. Internal. */
@NullMarked
package com.dbw.postgres.internal.wal.store;

import org.jspecify.annotations.NullMarked;

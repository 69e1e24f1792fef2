/**
 * Changes from the write-ahead log. {@code TransactionDecoder} turns its records into events.
 * Mining drives that over a range, after a first pass for what was committed and how the tables
 * changed. Live capture drives it as the server writes.
 */
@NullMarked
package com.dbw.postgres.internal.wal;

import org.jspecify.annotations.NullMarked;

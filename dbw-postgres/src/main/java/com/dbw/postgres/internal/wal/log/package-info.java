/**
 * The write-ahead log as files, pages and records, from a 64-bit little-endian server. Internal.
 */
@NullMarked
package com.dbw.postgres.internal.wal.log;

import org.jspecify.annotations.NullMarked;

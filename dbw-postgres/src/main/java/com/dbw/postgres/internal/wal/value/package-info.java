/**
 * Stored values as the text that the server writes for them. What cannot be read exactly throws
 * {@link com.dbw.postgres.internal.wal.log.UndecodableException}. Internal.
 */
@NullMarked
package com.dbw.postgres.internal.wal.value;

import org.jspecify.annotations.NullMarked;

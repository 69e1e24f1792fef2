/**
 * Stored values as the text that the server writes for them. What cannot be read exactly throws
 * {@link com.dbw.postgres.wal.log.Unreadable}. Internal.
 */
@NullMarked
package com.dbw.postgres.wal.value;

import org.jspecify.annotations.NullMarked;

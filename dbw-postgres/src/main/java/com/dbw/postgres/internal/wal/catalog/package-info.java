/**
 * What tables and types were at each point of the log: a dictionary, wound back or forward by the
 * catalog's own logged changes. Internal.
 */
@NullMarked
package com.dbw.postgres.internal.wal.catalog;

import org.jspecify.annotations.NullMarked;

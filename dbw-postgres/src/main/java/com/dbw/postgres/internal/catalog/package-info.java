/** Reads tables, columns, keys, partitions and parents from PostgreSQL's catalog. Internal. */
@NullMarked
package com.dbw.postgres.internal.catalog;

import org.jspecify.annotations.NullMarked;

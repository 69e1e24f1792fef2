/** The table that a copy fills. */
@NullMarked
package com.dbw.postgres.internal.copy;

import org.jspecify.annotations.NullMarked;

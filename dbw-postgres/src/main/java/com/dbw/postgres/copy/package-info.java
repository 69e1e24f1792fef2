/** The table that a copy fills. */
@NullMarked
package com.dbw.postgres.copy;

import org.jspecify.annotations.NullMarked;

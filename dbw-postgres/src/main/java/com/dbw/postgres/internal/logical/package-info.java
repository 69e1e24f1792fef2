/** Logical capture: pgoutput from a temporary slot, with a publication per watch. */
@NullMarked
package com.dbw.postgres.internal.logical;

import org.jspecify.annotations.NullMarked;

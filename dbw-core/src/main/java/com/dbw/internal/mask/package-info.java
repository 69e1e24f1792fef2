/** Decides which columns are masked. */
@NullMarked
package com.dbw.internal.mask;

import org.jspecify.annotations.NullMarked;

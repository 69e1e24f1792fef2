/** Reads a stored history by number, and says what is missing from it. Internal. */
@NullMarked
package com.dbw.internal.history;

import org.jspecify.annotations.NullMarked;

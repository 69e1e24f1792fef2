/** Storage that starts in the heap, and goes on in a temporary file. Internal. */
@NullMarked
package com.dbw.internal.spill;

import org.jspecify.annotations.NullMarked;

/** Copies operations, or foreign events, into a table. {@link com.dbw.copy.Copy} is the way in. */
@NullMarked
package com.dbw.copy;

import org.jspecify.annotations.NullMarked;

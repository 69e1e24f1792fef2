/** From a statement to its rows, and from a commit to the listeners. */
@NullMarked
package com.dbw.jdbc.internal.capture;

import org.jspecify.annotations.NullMarked;

/** From a statement to its rows, and from a commit to the listeners. */
@NullMarked
package com.dbw.jdbc.follow;

import org.jspecify.annotations.NullMarked;

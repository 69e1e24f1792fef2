/** Past changes, read from a database's own log. */
@NullMarked
package com.dbw.mine;

import org.jspecify.annotations.NullMarked;

/** Finding a dialect and a driver, and keeping a connection. Internal. */
@NullMarked
package com.dbw.connect;

import org.jspecify.annotations.NullMarked;

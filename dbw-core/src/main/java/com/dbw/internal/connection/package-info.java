/** Finding a dialect and a driver, and keeping a connection. Internal. */
@NullMarked
package com.dbw.internal.connection;

import org.jspecify.annotations.NullMarked;

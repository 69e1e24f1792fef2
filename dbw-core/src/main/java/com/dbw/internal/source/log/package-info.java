/** Changes, past or live, read from the log that a database writes for its own recovery. */
@NullMarked
package com.dbw.internal.source.log;

import org.jspecify.annotations.NullMarked;

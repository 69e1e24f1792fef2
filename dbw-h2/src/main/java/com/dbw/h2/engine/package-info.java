/**
 * The code that H2 calls, in the process that has the database open. It needs only the JDK and H2,
 * so that this one jar is enough for a server. It is public for H2's sake, and is no API.
 */
@NullMarked
package com.dbw.h2.engine;

import org.jspecify.annotations.NullMarked;

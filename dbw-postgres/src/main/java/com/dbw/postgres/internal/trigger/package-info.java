/** Capture by triggers. The server's side is in this package's SQL resources. */
@NullMarked
package com.dbw.postgres.internal.trigger;

import org.jspecify.annotations.NullMarked;

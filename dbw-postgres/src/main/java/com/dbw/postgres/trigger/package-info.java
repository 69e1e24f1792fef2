/** Capture by triggers. The server's side is in this package's SQL resources. */
@NullMarked
package com.dbw.postgres.trigger;

import org.jspecify.annotations.NullMarked;

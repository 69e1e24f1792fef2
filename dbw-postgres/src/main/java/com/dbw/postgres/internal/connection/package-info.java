/** From libpq's URLs, files and variables to the driver's properties, and the driver's errors. */
@NullMarked
package com.dbw.postgres.internal.connection;

import org.jspecify.annotations.NullMarked;

/** Capture inside the application. The subpackages are not API. */
@NullMarked
package com.dbw.jdbc;

import org.jspecify.annotations.NullMarked;

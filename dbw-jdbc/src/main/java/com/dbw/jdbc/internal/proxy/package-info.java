/** The JDBC objects that the application holds. */
@NullMarked
package com.dbw.jdbc.internal.proxy;

import org.jspecify.annotations.NullMarked;

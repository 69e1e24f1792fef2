/** The Oracle dialect. Only {@link com.dbw.oracle.OracleDialect} is public. */
@NullMarked
package com.dbw.oracle;

import org.jspecify.annotations.NullMarked;

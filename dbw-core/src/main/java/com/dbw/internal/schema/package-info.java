/** Compares the definitions of tables, and words the differences. */
@NullMarked
package com.dbw.internal.schema;

import org.jspecify.annotations.NullMarked;

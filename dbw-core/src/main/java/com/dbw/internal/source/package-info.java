/** The lifecycle that every source of changes has. */
@NullMarked
package com.dbw.internal.source;

import org.jspecify.annotations.NullMarked;

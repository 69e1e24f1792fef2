/** Capture from the stream of changes that the database itself offers. */
@NullMarked
package com.dbw.internal.source.logical;

import org.jspecify.annotations.NullMarked;

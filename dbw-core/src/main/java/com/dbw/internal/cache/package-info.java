/** Caches that stay small in a watch that runs for months. Internal. */
@NullMarked
package com.dbw.internal.cache;

import org.jspecify.annotations.NullMarked;

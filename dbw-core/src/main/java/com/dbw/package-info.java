/** The Java API, and the model of a change that every source and output shares. */
@NullMarked
package com.dbw;

import org.jspecify.annotations.NullMarked;

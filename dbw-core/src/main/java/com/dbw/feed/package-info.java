/** Which operations an output gets, and what of each. */
@NullMarked
package com.dbw.feed;

import org.jspecify.annotations.NullMarked;

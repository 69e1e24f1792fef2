/** From sources to an output: the one place that filters, masks and merges. */
@NullMarked
package com.dbw.feed;

import org.jspecify.annotations.NullMarked;

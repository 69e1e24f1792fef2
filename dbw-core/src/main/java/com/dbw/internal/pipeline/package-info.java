/** Carries events from sources to an output: filters, masks and merges them. */
@NullMarked
package com.dbw.internal.pipeline;

import org.jspecify.annotations.NullMarked;

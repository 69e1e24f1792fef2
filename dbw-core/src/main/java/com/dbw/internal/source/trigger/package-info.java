/** Capture by triggers, which store a numbered history in the database. */
@NullMarked
package com.dbw.internal.source.trigger;

import org.jspecify.annotations.NullMarked;

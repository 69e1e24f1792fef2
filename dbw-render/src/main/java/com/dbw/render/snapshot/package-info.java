/** Snapshots: net changes as a text that is the same in every run, and the files that hold it. */
@NullMarked
package com.dbw.render.snapshot;

import org.jspecify.annotations.NullMarked;

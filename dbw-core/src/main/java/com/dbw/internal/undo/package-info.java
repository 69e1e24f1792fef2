/** Undo and redo, as far as they are the same for every database. Internal. */
@NullMarked
package com.dbw.internal.undo;

import org.jspecify.annotations.NullMarked;

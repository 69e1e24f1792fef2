/** Undo and redo as one guarded SQL script, which dbw either prints or runs. */
@NullMarked
package com.dbw.postgres.internal.undo;

import org.jspecify.annotations.NullMarked;

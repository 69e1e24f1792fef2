/** The history that dbw takes along when it leaves a database, and its files. Internal. */
@NullMarked
package com.dbw.internal.local;

import org.jspecify.annotations.NullMarked;

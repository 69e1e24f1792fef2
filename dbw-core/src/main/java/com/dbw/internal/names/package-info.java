/** Which names belong to one table, across its renames. */
@NullMarked
package com.dbw.internal.names;

import org.jspecify.annotations.NullMarked;

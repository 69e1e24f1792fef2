/** What the text of a statement means for capture. */
@NullMarked
package com.dbw.jdbc.internal.sql;

import org.jspecify.annotations.NullMarked;

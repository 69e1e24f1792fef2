/**
 * Trigger capture and undo in SQL that every database knows. A dialect writes a {@link
 * com.dbw.spi.portable.Backend} and extends {@link com.dbw.spi.portable.RowReplayer}; numbering,
 * paging, marks, gaps and the register of watches come from here.
 */
@NullMarked
package com.dbw.spi.portable;

import org.jspecify.annotations.NullMarked;

/** One class for each view of the page. Each turns an address into its template's model. */
@NullMarked
package com.dbw.web.internal.page;

import org.jspecify.annotations.NullMarked;

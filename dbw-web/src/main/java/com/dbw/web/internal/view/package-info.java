/** What the templates show of rows and transactions, in the report and on the page alike. */
@NullMarked
package com.dbw.web.internal.view;

import org.jspecify.annotations.NullMarked;

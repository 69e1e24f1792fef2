/** Where the page's data comes from: a stored history, or what a feed has sent. */
@NullMarked
package com.dbw.web.internal.source;

import org.jspecify.annotations.NullMarked;

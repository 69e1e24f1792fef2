/** The web page and the HTML report. */
@NullMarked
package com.dbw.web;

import org.jspecify.annotations.NullMarked;

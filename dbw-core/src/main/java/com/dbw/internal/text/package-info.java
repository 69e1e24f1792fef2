/** Matching typed names, wording messages, and small parsers for SQL and row literals. */
@NullMarked
package com.dbw.internal.text;

import org.jspecify.annotations.NullMarked;

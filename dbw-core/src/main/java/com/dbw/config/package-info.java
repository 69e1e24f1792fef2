/** What to watch: config files, URLs, and lists of tables and columns. */
@NullMarked
package com.dbw.config;

import org.jspecify.annotations.NullMarked;

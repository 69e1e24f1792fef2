/** An example of a plug-in dialect, built on the public SPI alone. */
@NullMarked
package com.dbw.sqlite;

import org.jspecify.annotations.NullMarked;

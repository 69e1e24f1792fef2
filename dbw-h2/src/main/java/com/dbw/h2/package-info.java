/** The H2 dialect, built on the public SPI alone. */
@NullMarked
package com.dbw.h2;

import org.jspecify.annotations.NullMarked;

/** What a dialect implements, and the few classes that it builds on. */
@NullMarked
package com.dbw.spi;

import org.jspecify.annotations.NullMarked;

/** What dbw remembers about config files between runs. */
@NullMarked
package com.dbw.internal.config;

import org.jspecify.annotations.NullMarked;

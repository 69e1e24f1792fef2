/** How dbw matches the names that people type, and words its messages. */
@NullMarked
package com.dbw.internal.text;

import org.jspecify.annotations.NullMarked;

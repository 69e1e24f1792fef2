/**
 * The text, line, JSON and Markdown formats. None of them is thread-safe, and none closes its
 * stream.
 */
@NullMarked
package com.dbw.render;

import org.jspecify.annotations.NullMarked;

/** The dbw command: arguments in, exit status out. */
@NullMarked
package com.dbw.app;

import org.jspecify.annotations.NullMarked;

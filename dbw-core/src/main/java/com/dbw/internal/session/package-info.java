/** Watching databases: what the CLI and the Java API are both made of. Internal. */
@NullMarked
package com.dbw.internal.session;

import org.jspecify.annotations.NullMarked;

/** Keeps a database's triggers in step with what each watch asks for. Internal. */
@NullMarked
package com.dbw.internal.provision;

import org.jspecify.annotations.NullMarked;

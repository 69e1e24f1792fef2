/** What a {@link com.dbw.Session} does across its sources. */
@NullMarked
package com.dbw.internal.session;

import org.jspecify.annotations.NullMarked;

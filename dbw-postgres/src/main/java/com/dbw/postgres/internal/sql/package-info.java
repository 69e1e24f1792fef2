/** What all of the dialect's parts need in order to talk to PostgreSQL. Internal. */
@NullMarked
package com.dbw.postgres.internal.sql;

import org.jspecify.annotations.NullMarked;

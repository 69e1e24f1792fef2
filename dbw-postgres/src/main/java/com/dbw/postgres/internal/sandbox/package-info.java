/** A throwaway PostgreSQL server, and the sample shop that the demo runs on it. */
@NullMarked
package com.dbw.postgres.internal.sandbox;

import org.jspecify.annotations.NullMarked;

/** The PostgreSQL dialect: addresses and error messages. */
@NullMarked
package com.dbw.postgres;

import org.jspecify.annotations.NullMarked;

/** The PostgreSQL dialect's services, which {@link java.util.ServiceLoader} finds. */
@NullMarked
package com.dbw.postgres;

import org.jspecify.annotations.NullMarked;

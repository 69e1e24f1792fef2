/** Query watch: changes found by comparing one result of a query with the next. */
@NullMarked
package com.dbw.internal.source.query;

import org.jspecify.annotations.NullMarked;

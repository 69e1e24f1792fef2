/** Requests, responses, and who may send them. */
@NullMarked
package com.dbw.web.internal.http;

import org.jspecify.annotations.NullMarked;
